import numpy as np
import pytest

from tradebandit import simulate
from tradebandit.errors import TradebanditError
from tradebandit.traffic import read_network
from tradebandit.traffic.layout import node_places

NET = """<NUMBER OF LINKS> 3
<FIRST THRU NODE> 2
<END OF METADATA>

~ init_node term_node capacity length free_flow_time b power ;
\t1\t2\t100\t9\t3\t0.2\t2\t0\t0\t1\t;
\t2\t3\t200\t9\t4\t0.3\t3\t0\t0\t1\t;
\t1\t3\t300\t9\t8.5\t0.4\t1;
"""
TRIPS = (
    "<TOTAL OD FLOW> 37\n<END OF METADATA>\nOrigin 1\n 1 : 5.0; 2 : 0.0;\n 3 : 20.5;\nOrigin 2\n3 : 11.5;\n"
)
NODES = "Node\tX\tY\t;\n1\t-1.5\t0\t;\n2\t0\t1\t;\n3\t2\t0\t;\n"


def save(folder, net=NET, trips=TRIPS, node=NODES):
    for kind, text in (("net", net), ("trips", trips), ("node", node)):
        if text is not None:
            (folder / f"Vale_{kind}.tntp").write_bytes(text.encode())
    return folder / "Vale_net.tntp"


@pytest.mark.parametrize(
    "respell",
    [
        str,
        str.lower,
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", "  ").replace(" : ", ":"),
        lambda text: "Roads of the Vale\n" + text,
    ],
)
def test_a_network_reads_the_same_however_it_is_saved(tmp_path, respell):
    save(tmp_path, respell(NET), respell(TRIPS), respell(NODES))
    network = read_network(tmp_path)
    links = [network.tail, network.head, network.capacity, network.free_time, network.b, network.power]
    assert np.transpose(links).tolist() == [
        [1, 2, 100, 3, 0.2, 2],
        [2, 3, 200, 4, 0.3, 3],
        [1, 3, 300, 8.5, 0.4, 1],
    ]
    trips = np.transpose([network.origin, network.destination, network.demand])
    assert trips.tolist() == [[1, 3, 20.5], [2, 3, 11.5]]
    assert (network.first_thru_node, network.places) == (2, {1: (-1.5, 0), 2: (0, 1), 3: (2, 0)})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"trips": None}, "Vale_trips.tntp is missing"),
        ({"net": None}, "Vale_net.tntp does not exist"),
        ({"net": ""}, "Vale_net.tntp has no links"),
        ({"net": NET.replace("0.3", "0,3")}, "net.tntp, line 7: b of the link 2-3 must be a number"),
        ({"net": NET.replace("200", "-200")}, "line 7: the capacity"),
        ({"net": NET.replace("8.5", "nan")}, "line 8: the free-flow time"),
        ({"net": NET[:-12]}, "line 8: a link needs"),
        ({"net": NET.replace("LINKS> 3", "LINKS> 4")}, "has 3 links, but"),
        ({"trips": TRIPS.replace("3 : 11.5", "9 : 11.5")}, "trips.tntp, line 7: node 9 is on no link"),
        ({"trips": TRIPS.replace("Origin 1\n", "")}, "trips.tntp, line 3: expected"),
        ({"trips": "Origin 1\n"}, "holds no trips"),
        ({"node": NODES.replace("2\t0\t1", "2\tx\t1")}, "node.tntp, line 3"),
        ({"node": NODES[:-8]}, "no line for node 3"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, files, message):
    with pytest.raises(TradebanditError, match=message):
        read_network(save(tmp_path, **files))


def test_trips_that_are_cut_short_get_a_warning(tmp_path, caplog):
    read_network(save(tmp_path, trips=TRIPS.partition("Origin 2")[0]))
    assert "add up to 25.5, but it states 37" in caplog.text


def test_without_a_node_file_the_sketch_follows_travel_time(tmp_path):
    places = node_places(read_network(save(tmp_path, node=None)))
    gaps = [np.hypot(*np.subtract(places[a], places[b])) for a, b in ((1, 2), (2, 3), (1, 3))]
    assert 0 < gaps[0] < gaps[1] < gaps[2]


@pytest.mark.parametrize("name", ["SiouxFalls", "Anaheim"])
def test_link_times_equal_the_published_costs_at_the_published_flows(real_data, name):
    network = read_network(real_data / "traffic" / f"{name}_net.tntp")
    _, _, flow, cost = np.loadtxt(real_data / "traffic" / f"{name}_flow.tntp", skiprows=1).T
    assert network.time(flow, network.capacity) == pytest.approx(cost)


def test_links_without_capacity_and_tolls_are_named(tmp_path):
    net = (
        NET.replace("300", "0").replace("100\t9\t3\t0.2", "0\t9\t3\t0").replace("3\t0\t0\t1", "3\t0\t2.5\t1")
    )
    result = simulate("traffic", "none", data=save(tmp_path, net), rounds=2, seeds=1, report=False)
    assert result["facts"]["links"] == 2 and np.isfinite(result["policies"]["none"]["loss"])
    assert result["notes"][1:3] == [
        "Links of Vale_net.tntp have no capacity, and count as closed: 1, such as 1-3.",
        "Links of Vale_net.tntp have a toll, which is ignored: 1, such as 2-3.",
    ]
