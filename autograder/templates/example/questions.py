"""The lab's questions. Their right answers come from the solutions in the notebook."""

import pandas as pd

from labkit import Case, Lab, Mistake, Part, Question

weather = pd.read_csv("weather.csv")

LAB = Lab(
    "The weather in four towns",
    [
        Question(
            "mean_rain",
            points=2,
            public=lambda random: [Case((weather.sample(n, random_state=random),)) for n in (6, 9)],
            gives=[Part("The result", loose=True)],  # the towns may come in any order
            hints=["Look up DataFrame.groupby."],
        ),
        Question(
            "standardized",
            points=2,
            public=lambda random: [Case((random.uniform(-5, 25, n).round(1),)) for n in (3, 5)],
            mistakes=[
                Mistake(
                    "variance",
                    "That divides by the variance. The standard deviation is its square root.",
                    ["return (celsius - celsius.mean()) / celsius.var()"],
                )
            ],
        ),
        Question("wettest", points=1, guessable=True),
    ],
    packages=["pandas"],
)
