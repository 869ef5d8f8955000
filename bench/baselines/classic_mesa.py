"""The three classic models in Mesa, by the rules of worlds/schelling, wolf-sheep and flocking.

Reads lines of "MODEL SIZE SEED", and answers each with a line of JSON: the milliseconds taken, founding
included, and the final measures.
"""

import json
import math
import sys
import time

import mesa
import numpy as np
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent


class Resident(CellAgent):
    def __init__(self, model, cell, group):
        super().__init__(model)
        self.cell, self.group, self.happy = cell, group, False

    def step(self):
        model = self.model
        alike = sum(other.group == self.group for other in self.cell.get_neighborhood(model.radius).agents)
        self.happy = alike >= model.alike
        if not self.happy:
            self.cell = model.grid.select_random_empty_cell()


class Schelling(mesa.Model):
    TICKS, SIZES = 20, {"small": (40, 1000, 1, 3), "large": (100, 8000, 2, 8)}

    def __init__(self, side, count, radius, alike, seed):
        super().__init__(seed=seed)
        self.radius, self.alike = radius, alike
        self.grid = OrthogonalMooreGrid((side, side), capacity=1, random=self.random)
        for i, cell in enumerate(self.random.sample(self.grid.all_cells.cells, count)):
            Resident(self, cell, i % 2)

    def step(self):
        self.agents.shuffle_do("step")

    def measures(self):
        return {"happy": sum(agent.happy for agent in self.agents)}


class Animal(CellAgent):
    def __init__(self, model, cell, energy):
        super().__init__(model)
        self.cell, self.energy = cell, energy

    def step(self):
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy += self.FOOD - 1 if self.feed() else -1
        if self.energy < self.LEAST:
            self.remove()
        elif self.random.random() < self.model.breeding[type(self)]:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy)


class Sheep(Animal):
    FOOD, LEAST = 5, 1

    def feed(self):
        model = self.model
        is_grown = model.grown_at[self.cell] <= model.tick
        if is_grown:
            model.grown_at[self.cell] = model.tick + model.regrowth
        return is_grown


class Wolf(Animal):
    FOOD, LEAST = 13, 0

    def feed(self):
        flock = [other for other in self.cell.agents if isinstance(other, Sheep)]
        if flock:
            self.random.choice(flock).remove()
        return bool(flock)


class WolfSheep(mesa.Model):
    """As in the Lua, a cell holds the tick from which its grass is grown, so neither side pays for growth."""

    TICKS, SIZES = 100, {"small": (25, 60, 40, 20, 0.2, 0.1), "large": (100, 1000, 500, 10, 0.4, 0.2)}

    def __init__(self, side, sheep, wolves, regrowth, sheep_breeding, wolf_breeding, seed):
        super().__init__(seed=seed)
        self.tick, self.regrowth, self.breeding = 0, regrowth, {Sheep: sheep_breeding, Wolf: wolf_breeding}
        random = self.random
        cells = OrthogonalMooreGrid((side, side), random=random).all_cells.cells
        self.grown_at = {cell: 0 if random.random() < 0.5 else random.randint(1, regrowth) for cell in cells}
        for kind, count in ((Sheep, sheep), (Wolf, wolves)):
            for _ in range(count):
                kind(self, random.choice(cells), random.randint(1, 2 * kind.FOOD))

    def step(self):
        self.agents_by_type[Sheep].shuffle_do("step")
        self.agents_by_type[Wolf].shuffle_do("step")
        self.tick += 1

    def measures(self):
        grass = sum(tick <= self.tick for tick in self.grown_at.values())
        return {"sheep": len(self.agents_by_type[Sheep]), "wolves": len(self.agents_by_type[Wolf]), "grass": grass}


class Bird(ContinuousSpaceAgent):
    def __init__(self, model, space):
        super().__init__(space, model)
        heading = 2 * math.pi * model.random.random()
        self.position = model.rng.random(2) * space.size
        self.velocity = np.array([math.cos(heading), math.sin(heading)])

    def step(self):
        others, distances = self.get_neighbors_in_radius(radius=self.model.sight)
        if others:
            ways = self.space.calculate_difference_vector(self.position, agents=others)
            along = np.asarray([other.velocity for other in others]).sum(axis=0)
            steering = ways.sum(axis=0) * 0.03 - ways[distances <= 1].sum(axis=0) * 0.015 + along * 0.05
            self.velocity += steering / len(others)
            self.velocity /= np.linalg.norm(self.velocity)
        self.position += self.velocity


class Flocking(mesa.Model):
    TICKS, SIZES = 100, {"small": (100, 200, 5), "large": (150, 400, 15)}

    def __init__(self, side, birds, sight, seed):
        super().__init__(seed=seed)
        self.sight = sight
        space = ContinuousSpace([[0, side], [0, side]], torus=True, random=self.random, n_agents=birds)
        for _ in range(birds):
            Bird(self, space)

    def step(self):
        self.agents.shuffle_do("step")

    def measures(self):
        return {"alignment": float(np.linalg.norm(np.mean([bird.velocity for bird in self.agents], axis=0)))}


MODELS = {"schelling": Schelling, "wolf-sheep": WolfSheep, "flocking": Flocking}

for line in sys.stdin:
    name, size, seed = line.split()
    kind = MODELS[name]
    started = time.perf_counter()
    model = kind(*kind.SIZES[size], int(seed))
    for _ in range(kind.TICKS):
        model.step()
    ms = (time.perf_counter() - started) * 1000
    print(json.dumps({"ms": ms, "measures": model.measures(), "version": mesa.__version__}), flush=True)
