"""The peers of bench/networks.mjs: NetworkX's generators, and the rules of worlds/epidemic in Mesa.

Reads lines of JSON, each the name of a function below and its arguments, and answers each with a line of JSON.
"""

import json
import statistics
import sys
import time

import mesa
import networkx as nx
from mesa.space import NetworkGrid

GENERATORS = {
    "ring": lambda n, it, seed: nx.circulant_graph(n, range(1, it["degree"] // 2 + 1)),
    "lattice": lambda n, it, seed: nx.grid_2d_graph(n // it["width"], it["width"], periodic=it["wrap"]),
    "small_world": lambda n, it, seed: nx.watts_strogatz_graph(n, it["degree"], it["rewire"], seed),
    "preferential": lambda n, it, seed: nx.barabasi_albert_graph(n, it["links"], seed),
    "random": lambda n, it, seed: nx.gnp_random_graph(n, it["chance"], seed),
    "complete": lambda n, it, seed: nx.complete_graph(n),
}


def figures(graph):
    """Path length is the mean over the pairs that have a path."""
    degrees = [degree for _, degree in graph.degree]
    hops = [each for _, row in nx.all_pairs_shortest_path_length(graph) for each in row.values() if each]
    return {
        "mean degree": statistics.fmean(degrees),
        "deviation of degree": statistics.pstdev(degrees),
        "clustering": nx.average_clustering(graph),
        "path length": statistics.fmean(hops),
    }


def generated(nodes, pattern, seed):
    return figures(GENERATORS[pattern["type"]](nodes, pattern, seed))


def given(nodes, links):
    graph = nx.empty_graph(range(1, nodes + 1))
    graph.add_edges_from((link["from"], link["to"]) for link in links)
    return figures(graph)


class Person(mesa.Agent):
    def __init__(self, model):
        super().__init__(model)
        self.health, self.since = "well", 0

    def infect(self, day):
        self.health, self.since = "sick", day
        self.model.sick += 1
        self.model.cases += 1

    def step(self):
        if self.health != "sick" or self.since > self.model.day:
            return
        model = self.model
        for other in model.grid.get_neighbors(self.pos):
            if other.health == "well" and model.random.random() < model.CONTAGION:
                other.infect(model.day + 1)
        if model.random.random() < model.RECOVERY:
            self.health = "recovered"
            model.sick -= 1


class Epidemic(mesa.Model):
    CONTACTS, REWIRE, FIRST_CASES, CONTAGION, RECOVERY = 6, 0.1, 5, 0.05, 0.1

    def __init__(self, people, seed):
        super().__init__(seed=seed)
        self.day = self.sick = self.cases = 0
        self.grid = NetworkGrid(nx.watts_strogatz_graph(people, self.CONTACTS, self.REWIRE, self.random))
        for node in range(people):
            self.grid.place_agent(Person(self), node)
        for person in self.random.sample(list(self.agents), self.FIRST_CASES):
            person.infect(0)

    def step(self):
        self.agents.do("step")
        self.day += 1


def epidemic(people, seed):
    started = time.process_time()
    model = Epidemic(people, seed)
    founded = time.process_time()
    while model.sick:
        model.step()
    ended = time.process_time()
    return {
        "foundingMs": (founded - started) * 1000,
        "runningMs": (ended - founded) * 1000,
        "ticks": model.day,
        "cases": model.cases,
    }


def versions():
    return {"mesa": f"Mesa {mesa.__version__}", "networkx": f"NetworkX {nx.__version__}"}


for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments)), flush=True)
