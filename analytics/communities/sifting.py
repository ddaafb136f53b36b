"""How much each link counts in the search, and which of its groups are more than chance."""

import numpy as np

from .._util.arrays import Flags, Floats, Ints, offsets_of
from ..core.network import Network
from ..ties.chance import log_choose
from .cover import SURROUNDINGS, Cover, with_links
from .level_links import inside_links
from .objective import GRAIN

FOREGROUND_LINKS = 8  # this many of an entity's heaviest links are never background
PROOF_NATS = 1.0  # with this much to spare, one group shows that its component is not random
WEAK_EVIDENCE = 5.0  # a group with less, such as a stray triangle, proves nothing
# Few of the sets of a size are linked at all, so their number overstates the tries that chance has.
# Half of a group's evidence, which random groups lack, is taken off: up to this share.
MAX_DISCOUNT = 0.15


def with_strengths(network: Network) -> Network:
    """The positive links, weighted from 0 to 1 by what they mean to the end that they mean more to.

    To an entity, its second heaviest link is 1, so units and outliers play no part. Its weight to
    the median other entity of its component is 0, which is no link unless most pairs have one.
    """
    network = network.positive
    if not network.weighted:
        return network
    weights, ends = np.sqrt(network.weights), (network.sources, network.targets)
    matrix, degrees = network.to_scipy().sqrt(), network.degrees
    starts, linked = matrix.indptr[:-1][degrees > 0], degrees > 0
    tops, floors = np.zeros((2, network.n_entities))
    heaviest = np.maximum.reduceat(matrix.data, starts)
    is_top = matrix.data == np.repeat(heaviest, degrees[linked])
    alone = np.add.reduceat(is_top, starts) == 1
    seconds = np.maximum.reduceat(matrix.data * ~is_top, starts)
    tops[linked] = np.where(alone, seconds, heaviest)
    halves = np.maximum(np.bincount(network.components) // 2, FOREGROUND_LINKS)[network.components]
    for entity in np.flatnonzero(degrees > halves):
        row = matrix.data[matrix.indptr[entity] : matrix.indptr[entity + 1]]
        floors[entity] = np.sort(row)[-1 - halves[entity]]
    strengths, spans = np.zeros(network.n_links), (tops - floors).clip(min=1e-300)
    for end in ends:
        own = np.where(weights >= tops[end], 1, (weights - floors[end]) / spans[end])
        strengths = np.maximum(strengths, own.clip(0, 1))
    strengths = strengths**2 * (3 - 2 * strengths)  # an S-curve: near an end counts as there
    strengths = np.round(strengths * GRAIN) / GRAIN
    kept = strengths > 0
    return with_links(network, network.sources[kept], network.targets[kept], strengths[kept])


def beats_chance(cover: Cover, triangles: Ints) -> Flags:
    """For each group, whether it stands out more than the best sets of a rewired network do.

    The chance of a set with its degrees having its links inside must make up for the number of sets
    of its size. That is tested on all links, and on the strong ones. A component must first prove
    that it is not random, by one such group or by its triangles. Its groups are then judged with
    their hubs excused. Triangles speak for all of them, but one true group says nothing for
    those beside it: they must not be weak, and do without the objective's flattering surroundings.
    """
    network, members = cover.network, cover.members
    components = network.components[members.items[members.offsets[:-1]]]
    choices = log_choose(np.bincount(network.components)[components], members.sizes())
    proven, plausible = _is_clustered(network, triangles), np.zeros(len(components), bool)
    evidence, clustered = cover.evidence(), proven[components]
    needed = choices + PROOF_NATS - np.minimum(evidence / 2, MAX_DISCOUNT * choices)
    needed[evidence < WEAK_EVIDENCE] = np.inf
    links = inside_links(cover.links, members)
    for cut in (0, 0.5) if network.weighted else (0,):
        inside = np.diff(offsets_of(links.values > cut)[links.offsets[members.offsets]]) / 2
        degrees = np.diff(offsets_of(cover.links.values > cut)[cover.links.offsets]).astype(float)
        total = np.bincount(network.components, degrees)[components] / 2
        volume = np.bincount(cover.numbers, degrees[cover.entities])
        is_proof = _surprise(inside, volume, total) > needed
        proven[components[is_proof]] = True
        total = total + SURROUNDINGS / 2 * (clustered | is_proof)
        volume = np.maximum(cover.counted(degrees)[0], 2 * inside)
        plausible |= _surprise(inside, volume, total) > choices
    return proven[components] & plausible & (clustered | (evidence >= WEAK_EVIDENCE))


def _is_clustered(network: Network, triangles: Ints) -> Flags:
    """For each component, whether most pairs of an entity's neighbours are linked, in the mean.

    Chance gives that to a few entities, so unless most pairs are linked, it must hold with one
    entity's worth to spare.
    """
    degrees, components = network.degrees, network.components
    shares = 1 / (degrees * (degrees - 1)).clip(min=1)
    shares = np.sqrt(network.weights) * (shares[network.sources] + shares[network.targets])
    judged, sizes = np.bincount(components, degrees > 1), np.bincount(components)
    sparse = np.bincount(components, degrees) < sizes * (sizes - 1) / 2
    closed = np.bincount(components[network.sources], triangles * shares, len(sizes))
    return closed > judged / 2 + sparse


def _surprise(inside: Floats, volume: Floats | Ints, total: Floats) -> Floats:
    """-log P(a set of this volume has this many of all links inside), if ends pair at random."""
    leaving = volume - 2 * inside
    ways = log_choose(total, inside) + log_choose(total - inside, leaving) + leaving * np.log(2)
    expected = volume**2 / (4 * total)
    return np.where(inside >= expected, log_choose(2 * total, volume) - ways, 0)
