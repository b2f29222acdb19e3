import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from xylokey.imaging import area_of, rasterise, trace

masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=st.nothing())
points = st.lists(
    st.tuples(st.integers(-40, 140), st.integers(-40, 140)), min_size=3, max_size=8, unique=True
)


@given(masks)
def test_a_traced_mask_rasterises_to_itself(mask):
    assert (shape := trace(mask)).is_valid
    assert np.array_equal(rasterise(shape, *mask.shape[::-1]), mask)


@given(points)
def test_a_pixel_belongs_to_the_shape_that_holds_its_centre(corners):
    shape = area_of(shapely.Polygon(np.divide(corners, 9.7)))
    rows, columns = np.indices((9, 11)) + 0.5
    sure = ~shapely.dwithin(shape.boundary, shapely.points(columns, rows), 1e-6)
    assert np.array_equal(rasterise(shape, 11, 9)[sure], shapely.contains_xy(shape, columns, rows)[sure])
