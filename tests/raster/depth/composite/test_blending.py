"""Translucent things blend on sRGB values, in their true order at each pixel."""

import itertools

import numpy as np
import pytest

from tests.raster.drawing import (
    Eye,
    assert_near,
    at,
    both_rasterizers,
    css,
    discs,
    draw,
    line,
    rectangle,
    unlit,
)

RED, GREEN, BLUE = (255, 0, 0, 128), (0, 255, 0, 77), (0, 0, 255, 179)


def stacked(*far_to_near, under=(0, 0, 0)):
    color = np.array(under, float)
    for *rgb, alpha in far_to_near:
        color += (rgb - color) * alpha / 255
    return color


def sheet(color, z=0, **keys):
    return rectangle(-16, 0, 64, 32, unlit(css(color)), z, **keys)


@both_rasterizers
def test_half_opaque_white_on_black_is_128(raster):
    assert_near(draw([rectangle(0, 0, 32, 32, unlit(opacity=0.5))], raster=raster), (128, 128, 128, 255), 0)


@both_rasterizers
@pytest.mark.parametrize("depths", list(itertools.permutations(range(3))))
def test_faces_discs_and_lines_blend_by_depth_in_any_listing(raster, depths):
    things = [
        sheet(RED, 20 * depths[0]),
        discs([at(16, 16, 20 * depths[1])], 9, css(GREEN)),
        line([at(0, 16, 20 * depths[2]), at(32, 16, 20 * depths[2])], 8, css(BLUE)),
    ]
    expected = stacked(*np.array([RED, GREEN, BLUE])[np.argsort(depths)])
    for listing in itertools.permutations(things):
        assert_near(draw(list(listing), raster=raster)[14:18, 14:18, :3], expected, 1.5)


@pytest.mark.parametrize("samples", [1, 4, 16])
@pytest.mark.parametrize("step", [1, -1])
def test_crossing_sheets_swap_order_where_they_cross(samples, step):
    frame = draw([sheet(RED), sheet(BLUE, rotation=[0, 45, 0])][::step], samples=samples)[..., :3]
    assert_near(frame[:, :16], stacked(RED, BLUE))
    assert_near(frame[:, 17:], stacked(BLUE, RED))  # a sample of column 16 may lie on the crossing


def test_the_crossing_of_two_sheets_is_antialiased():
    frame = draw([sheet(RED), sheet(BLUE, 0.5, rotation=[0, 45, 0])])
    assert_near(frame[:, 16, :3], (stacked(RED, BLUE) + stacked(BLUE, RED)) / 2)


@pytest.mark.parametrize("step", [1, -1])
def test_nested_shells(step):
    outer = {"type": "sphere", "radius": 1, "material": unlit(css(RED))}
    inner = {"type": "box", "rotation": [10, 20, 30], "material": unlit(css(GREEN))}
    frame = Eye((0, 0, 3)).draw([outer, inner][::step])
    assert_near(frame[13:19, 21:27, :3], stacked(RED, GREEN, GREEN, RED))


def test_an_opaque_face_hides_only_the_layers_behind_it():
    frame = draw([sheet(BLUE, 1), rectangle(0, 0, 16, 32, unlit()), sheet(RED, -1)])[..., :3]
    assert_near(frame[:, :16], stacked(BLUE, under=(255, 255, 255)))
    assert_near(frame[:, 16:], stacked(RED, BLUE))


@pytest.mark.parametrize(("count", "samples"), [(20, 16), (400, 4)])
def test_a_deep_stack_loses_no_layer(count, samples):
    random = np.random.default_rng(count)
    colors = np.column_stack([random.integers(0, 256, (count, 3)), random.integers(1, 12, count)])
    sheets = [
        rectangle(0, 0, 70, 40, unlit(css(colors[k])), k / 8) for k in random.permutation(count).tolist()
    ]
    assert_near(draw(sheets, (70, 40), samples=samples)[..., :3], stacked(*colors))


@both_rasterizers
def test_added_light_sums_saturates_and_is_dimmed_by_what_is_in_front(raster):
    glow = rectangle(0, 0, 32, 32, unlit("#c86432", blend="add", opacity=0.5))
    spark = discs([at(16, 16)], 30, "#c8643280", material={"blend": "add"})
    keys = {"background": "#640a14", "raster": raster}
    assert_near(draw([glow], **keys)[..., :3], (200, 60, 45))
    assert_near(draw([glow, spark], **keys)[..., :3], (255, 110, 70))
    assert_near(draw([sheet(BLUE, 1), glow], **keys)[..., :3], stacked(BLUE, under=(200, 60, 45)), 1.5)


def assortment():
    return [
        rectangle(3, 3, 14, 14, unlit("orange"), rotation=[0, 0, 20]),
        rectangle(9, 9, 18, 14, unlit(css(BLUE)), 1, rotation=[0, 0, -12]),
        discs([at(22, 8, 2)], 5.3, css(GREEN)),
        line([at(2, 29, 3), at(30, 20, 3)], 2.5, css(RED)),
    ]


@both_rasterizers
@pytest.mark.parametrize("samples", [1, 4, 16])
def test_a_transparent_render_over_a_colour_matches_a_render_on_it(raster, samples):
    clear = draw(assortment(), background="transparent", raster=raster, samples=samples)
    alpha = clear[..., 3:] / 255
    solid = draw(assortment(), background="#e0f0ff", raster=raster, samples=samples)
    assert_near(solid[..., :3], clear[..., :3] * alpha + (1 - alpha) * (0xE0, 0xF0, 0xFF), 2)


@pytest.mark.parametrize(
    ("index", "color"), [(0, (255, 165, 0)), (1, BLUE[:3]), (2, GREEN[:3]), (3, RED[:3])]
)
def test_edges_on_a_transparent_background_have_no_dark_fringe(index, color):
    frame = draw([assortment()[index]], background="transparent", samples=16)
    assert len(np.unique(frame[..., 3])) > 4
    assert_near(frame[frame[..., 3] > 0][:, :3], color)


def test_a_translucent_background_shows_as_written():
    frame = draw([rectangle(0, 0, 4, 4, unlit())], (200, 80), background="#c8643220")
    assert_near(frame[4:, :, 3], 0x20, 0)
    assert_near(frame[4:, :, :3], (0xC8, 0x64, 0x32), 0.5 * 255 / 0x20 + 0.5)  # half a level, once composited


def test_added_light_shows_on_a_transparent_background():
    frame = draw([rectangle(0, 0, 32, 32, unlit("#804020", blend="add"))], background="transparent")
    assert_near(frame[..., :3] * frame[..., 3:] / 255, (0x80, 0x40, 0x20))


@pytest.mark.parametrize("background", ["black", "transparent"])
def test_a_stack_that_hides_its_far_layers_looks_as_if_all_were_blended(background):
    random = np.random.default_rng(0)
    colors = np.column_stack([random.integers(0, 256, (90, 3)), random.integers(30, 120, 90)])
    turns, depths = random.uniform(-40, 40, 90), random.uniform(0, 40, 90)
    sheets = [
        rectangle(-48, -48, 128, 128, unlit(css(color)), depth, rotation=[0, turn, 0])
        for color, depth, turn in zip(colors.tolist(), depths.tolist(), turns.tolist(), strict=True)
    ]
    frame = draw(sheets, samples=1, background=background)
    for column in range(32):
        order = np.argsort(depths - (column + 0.5 - 16) * np.tan(np.radians(turns)))
        assert_near(frame[:, column, :3], stacked(*colors[order]), 1.5)
    assert (frame[..., 3] == 255).all()


def test_what_lies_before_or_beside_a_stack_is_not_hidden_by_it():
    stack = [rectangle(0, 0, 16, 32, unlit(css(BLUE)), 10 + z) for z in range(40)]
    frame = draw([*stack, sheet(RED), discs([at(8, 16, 60)], 6, css(GREEN))])[..., :3]
    assert_near(frame[:8, :16], (0, 0, 255))
    assert_near(frame[14:18, 6:10], stacked(GREEN, under=(0, 0, 255)))
    assert_near(frame[:, 16:], stacked(RED))


def test_much_added_light_shows_through_a_stack_that_is_all_but_opaque():
    veils = [rectangle(0, 0, 32, 32, unlit("black", opacity=0.5), 30 + z) for z in range(14)]
    lights = [rectangle(0, 0, 32, 32, unlit("white", blend="add"), z / 10) for z in range(256)]
    assert_near(draw(veils + lights)[..., :3], 255 * 256 / 2**14)


def test_bloom_shows_beside_a_stack_as_beside_an_opaque_face():
    lamp = rectangle(8, 8, 16, 16, {"color": "black", "emissive": "white", "emissive_strength": 8})
    stack = [rectangle(0, 0, 16, 32, unlit(css(BLUE)), 10 + z) for z in range(40)]
    wall = rectangle(0, 0, 16, 32, unlit("blue"), 10)
    frame = draw([lamp, *stack], bloom=0.5)
    assert_near(frame, draw([lamp, wall], bloom=0.5))
    assert frame[16, 14, 0] > 10
