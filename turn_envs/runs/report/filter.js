const [filters, outcome, tag, search, shown] = ["filters", "outcome", "tag", "search", "shown"].map((id) =>
  document.getElementById(id),
);
const episodes = [...document.querySelectorAll(".episode")];

function isWanted(episode) {
  const tags = [...episode.querySelectorAll(".tag")].map((each) => each.textContent);
  return (
    (!outcome.value || episode.dataset.outcome === outcome.value) &&
    (!tag.value || tags.includes(tag.value)) &&
    (!search.value || episode.textContent.toLowerCase().includes(search.value.toLowerCase()))
  );
}

function filter() {
  for (const episode of episodes) episode.hidden = !isWanted(episode);
  shown.value = `${episodes.filter((episode) => !episode.hidden).length} of ${episodes.length} episodes`;
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", filter); // a reload keeps what the fields held
