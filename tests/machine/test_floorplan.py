from simgpu.machine.floorplan import sm_halves


def test_a_cluster_lies_in_one_half():
    assert sm_halves([0, 0, 1, 2, 3, 3]) == [0, 0, 1, 0, 1, 1]


def test_sms_alternate_if_the_clusters_are_odd_in_number():
    assert sm_halves([0, 0, 1, 1, 2, 2]) == [0, 1, 0, 1, 0, 1]
