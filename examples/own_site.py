"""A site of your own: any WSGI application, with a generator, a grader and an expert. Both browsers can play it."""

from typing import ClassVar

from flask import Flask, redirect, render_template_string, request

import turn_envs
from turn_envs import Call, Grade

app = Flask(__name__)
PAGE = """<!doctype html><title>Chores</title><h1>Chores</h1>
<form method="post">
  {% for chore, is_done in chores.items() %}
  <p><label><input type="checkbox" name="done" value="{{ chore }}" {{ "checked" if is_done }}> {{ chore }}</label></p>
  {% endfor %}
  <button>Save</button>
</form>"""


@app.route("/", methods=["GET", "POST"])
def index():
    chores = request.environ["turn_envs.state"]  # this episode's own
    if request.method == "GET":
        return render_template_string(PAGE, chores=chores)
    chores.update({chore: chore in request.form.getlist("done") for chore in chores})
    return redirect("/", 303)


class Chores(turn_envs.WebTask):
    """Tick off the right chores."""

    sites: ClassVar = {"chores.test": app}

    @classmethod
    def generate(cls, rng, options):
        things = ["sofa", "shed", "boat", "piano"] if options.split == "test" else ["car", "oven", "porch", "fence"]
        chores = rng.shuffled(f"{verb} the {thing}" for verb in ("Clean", "Fix", "Paint") for thing in things)
        wanted = rng.shuffled(chores)[:2]
        task = cls({chore: chore not in wanted and rng.chance(0.3) for chore in chores}, options)
        task.wanted = wanted
        task.end_state = task.state | dict.fromkeys(task.wanted, True)
        return task

    def opening(self):
        return f"Mark these as done: {', '.join(self.wanted)}."

    def grade(self, transcript):
        return Grade({"chores": float(self.state == self.end_state)})

    def expert(self, transcript):
        if self.state == self.end_state:
            return Call("stop", {})
        boxes = {self.find("checkbox", chore): is_done for chore, is_done in self.end_state.items()}
        wrong = [bid for bid, is_done in boxes.items() if self.value(bid) != is_done]
        return Call("click", {"bid": wrong[0] if wrong else self.find("button", "Save")})


if __name__ != "__main__":
    turn_envs.register("Example/Chores-v0", Chores)
else:  # a Flask app can't be pickled, so other processes have to import this file by name
    turn_envs.check("own_site:Example/Chores-v0")
    for browser in ("fast", "chromium"):
        print(turn_envs.run("Example/Chores-v0", "expert", episodes=5, browser=browser).summary)
