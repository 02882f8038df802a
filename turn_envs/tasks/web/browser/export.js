// A copy of the live DOM as HTML, with what attributes don't show: values, what CSS hides, and a lasting key for each element.
() => {
  const isNew = !window.turnEnvs;
  const known = (window.turnEnvs ??= { keys: new WeakMap(), elements: [] });
  for (const each of document.querySelectorAll("details")) each.open = true;
  for (const each of document.querySelectorAll("[target], [formtarget], a[download]")) {
    for (const name of ["target", "formtarget", "download"]) each.removeAttribute(name); // there is one tab
  }
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  const copies = copy.querySelectorAll("*");
  document.documentElement.querySelectorAll("*").forEach((element, place) => {
    const twin = copies[place];
    if (!known.keys.has(element)) known.keys.set(element, known.elements.push(element) - 1);
    twin.setAttribute("data-te-key", known.keys.get(element));
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility === "hidden") twin.setAttribute("hidden", "");
    if (element.matches("select")) {
      twin.setAttribute("data-te-value", [...element.selectedOptions].map((option) => option.index).join(" "));
    } else if (element.matches("input[type=checkbox i], input[type=radio i]")) {
      twin.setAttribute("data-te-value", element.checked);
    } else if (element.matches("input, textarea") && !["submit", "button", "reset", "image"].includes(element.type)) {
      twin.setAttribute("data-te-value", element.value);
    }
  });
  return [isNew, location.href, (document.doctype ? "<!doctype html>" : "") + copy.outerHTML];
};
