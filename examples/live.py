"""A consultation, live in Mesa's own visualisation.

pip install 'fairslate[live]'
solara run examples/live.py
"""

import solara
from matplotlib.figure import Figure
from mesa.visualization import Slider, SolaraViz, make_plot_component
from mesa.visualization.utils import update_counter

from fairslate import Consultation


@solara.component
def opinions(model):
    """Everyone's true opinion, by camp, with a star for each statement of the slate."""
    update_counter.get()
    ax = Figure().add_subplot(title=f"Round {model.round}")
    ax.scatter(*model.truth.opinions[:, :2].T, c=model.population.camp, s=8, cmap="Dark2")
    for seat in model.seats:
        ax.plot(*model.truth.ideas[seat].place[:2], "k*", markersize=14)
    solara.FigureMatplotlib(ax.figure)


@solara.component
def slate(model):
    update_counter.get()
    lines = [f"1. {model.record.statements[seat].text}" for seat in model.seats]
    solara.Markdown(
        "\n".join([f"**The slate after round {model.round}**\n", *lines]) if lines else "No slate yet."
    )


class Town(Consultation):
    def __init__(self, k=5, generates=0, revises=0, rng=0):
        moderator = {"k": k, "generates": generates, "revises": revises}
        design = {"rounds": 30, "moderator": moderator, "influence": {"rule": "bounded-confidence"}}
        super().__init__(design, rng=rng)


page = SolaraViz(
    Town(),
    components=[opinions, slate, make_plot_component(["coverage", "believed_coverage"])],
    model_params={
        "k": Slider("Seats", 5, 1, 10),
        "generates": Slider("Generated a round", 0, 0, 3),
        "revises": Slider("Revised a round", 0, 0, 3),
    },
    name="A consultation",
)
