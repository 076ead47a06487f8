import numpy as np

from render3d.geometry.mesh import Mesh, MeshSet


def test_packing_keeps_parts_apart_and_fills_in_what_one_lacks():
    bare = Mesh(np.eye(3), np.array([[0, 1, 2]]))
    corners, faces = np.arange(12.0).reshape(4, 3), np.array([[0, 1, 2], [0, 2, 3]])
    packed = MeshSet.pack([bare, Mesh(corners, faces, uvs=np.ones((4, 2)), colors=np.full((4, 4), 0.5))])
    assert (packed.vertex_starts.tolist(), packed.face_starts.tolist()) == ([0, 3, 7], [0, 1, 3])
    assert packed.faces.tolist() == [[0, 1, 2], [0, 1, 2], [0, 2, 3]]
    assert packed.normals is None
    assert packed.uvs.tolist() == [[0] * 3 + [1] * 4] * 2
    assert packed.colors.tolist() == [[1] * 3 + [0.5] * 4] * 4
    assert np.array(packed.bounds).tolist() == [[[0, 0, 0], [0, 1, 2]], [[1, 1, 1], [9, 10, 11]]]
    assert packed.see_through.tolist() == [False, True]
