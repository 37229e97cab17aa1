use dissolve_core::shader::{
    Blend, Compositor, MAX_SHADER_BYTES, SPOT_CELL_PIXELS, SpliceError, SpotAnswer, SpotLook, Traits,
    spot_query,
};
use glam::Vec3;
use proptest::prelude::*;

const HEADER: &str = "shader_type spatial;";
/// Things that look like landmarks and are not.
const DECOYS: [&str; 7] = [
    "\r\n",
    "// void light() { é\n",
    "/* material */",
    "/* } render_mode blend_add; */",
    "void light_helper() { if (true) { } }",
    "struct S { float light; };",
    "const float lights[1] = {1.0};",
];
const CLASHES: [&str; 3] = ["dissolve_spots", "dissolve2_local_ALPHA", "dissolve3_has_light"];

fn query(code: &str) -> String {
    spot_query(&format!("{HEADER}{code}")).unwrap().code
}

/// The pixels that the shader writes, with each byte off by `error`.
fn cell(offset: [f32; 3], color: [u8; 3], opacity: u8, error: i8) -> [[u8; 4]; SPOT_CELL_PIXELS] {
    std::array::from_fn(|pixel| {
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            let gray = color[channel] ^ color[channel] >> 1;
            let digit = match pixel {
                6 => gray >> 3,
                7 => gray << 2 | opacity >> (4 - 2 * channel) & 3,
                _ => (offset[channel].to_bits() >> (27 - 5 * pixel)) as u8,
            };
            (100 + 5 * (digit & 31)).saturating_add_signed(error)
        });
        [red, green, blue, 255]
    })
}

#[test]
fn what_cannot_be_asked_says_why() {
    let error = |code: &str| spot_query(code).unwrap_err();
    assert_eq!(error("shader_type sky;"), SpliceError::NotSpatial);
    assert_eq!(error("shader_type spatial; void light() {"), SpliceError::Unbalanced);
    assert_eq!(error(&" ".repeat(MAX_SHADER_BYTES + 1)), SpliceError::TooLong);
}

#[test]
fn nothing_is_left_that_would_disturb_the_pixels() {
    let code = query(
        "render_mode blend_add, world_vertex_coords, cull_front; stencil_mode read, compare_equal, 3;
        @@>res://a.gdshaderinc
        uniform sampler2D behind : hint_screen_texture; uniform sampler2D far : hint_depth_texture;
        void fragment() { ALPHA = 0.5; DEPTH = s.ALPHA; }",
    );
    for gone in
        ["blend_add", "cull_front", "stencil_mode", "hint_screen", "hint_depth", "@@", "#", " ALPHA ="]
    {
        assert!(!code.contains(gone), "{gone}");
    }
    for kept in ["render_mode world_vertex_coords;", "_adds = true;", "dissolve_local_DEPTH = s.ALPHA;"] {
        assert!(code.contains(kept), "{kept}");
    }
}

#[test]
fn light_runs_only_where_the_engine_runs_it() {
    let functions = "void fragment() { ALBEDO = a; } void light() { DIFFUSE_LIGHT = ALBEDO; }";
    let inlined = "dissolve_local_DIFFUSE_LIGHT = dissolve_local_ALBEDO;";
    assert!(query(functions).contains(inlined) && query(functions).contains(" ALBEDO = a;"));
    for mode in ["unshaded", "vertex_lighting"] {
        assert!(!query(&format!("render_mode {mode}; {functions}")).contains(inlined));
    }
}

#[test]
fn locals_of_fragment_give_way_to_what_is_declared_before_light() {
    let code = query(
        "uniform float skin; void fragment() { float rim, tint, ramp = float(skin) * PI + s.tint; }
        group_uniforms skin; uniform float tint : hint_range(0, 1) = PI; const float[1] ramp = {PI};
        float rim(float skin) { return skin; } void light() { tint; }",
    );
    let body =
        "float dissolve_moved_rim, dissolve_moved_tint, dissolve_moved_ramp = float(skin) * PI + s.tint;";
    assert!(code.contains(body) && code.contains(" tint; "));
}

#[test]
fn a_discarded_spot_is_told_from_one_that_was_not_drawn() {
    assert_eq!(SpotAnswer::decode(&[[0; 4]; SPOT_CELL_PIXELS]), None);
    let mut discarded = cell([1.0; 3], [9; 3], 31, 0);
    discarded[6..].fill([0; 4]);
    assert_eq!(SpotAnswer::decode(&discarded), Some(SpotAnswer { offset: Vec3::ONE, look: None }));
    let nowhere = SpotAnswer::decode(&cell([f32::NAN; 3], [9; 3], 31, 0));
    assert_eq!(nowhere, Some(SpotAnswer { offset: Vec3::ZERO, look: None }));
}

#[test]
fn derivatives_are_scaled_whole_however_they_nest() {
    let code = query("float line(float x) { return 1.0 / fwidth(dFdxFine (x) * (2.0)); }");
    let scale = "(dissolve_pixel_scale() * ";
    assert!(code.contains(&format!("1.0 / {scale}fwidth({scale}dFdxFine (x)) * (2.0)));")), "{code}");
}

#[test]
fn traits_name_the_screen_and_see_what_changes_by_itself() {
    let traits = |code: &str| Traits::of(&format!("{HEADER}{code}"));
    let glass = traits(
        "render_mode blend_mul; float f() { return a ? b : c; } uniform sampler2D s : repeat_disable, hint_screen_texture;",
    );
    assert_eq!(
        (&glass.screen_textures[..], glass.blend, glass.is_animated),
        (&["s".to_owned()][..], Blend::Multiply, false)
    );
    assert!(
        traits("global uniform vec3 wind;").is_animated
            && traits("void vertex() { UV.x = TIME; }").is_animated
    );
    assert!(!traits("// TIME\n").is_animated && traits("render_mode cull_front;").draws_behind);
}

#[test]
fn passes_blend_as_the_engine_blends_them() {
    let (compositor, look) = (Compositor { is_srgb: true }, |color, opacity| SpotLook { color, opacity });
    let over_grey = |pass, mode| compositor.blend(Some(look([100; 3], 1.0)), Some(pass), mode).unwrap().color;
    assert_eq!(over_grey(look([200, 0, 100], 0.5), Blend::Mix), [150, 50, 100]);
    assert_eq!(over_grey(look([102, 0, 0], 0.2), Blend::Add), [151, 100, 100]);
    assert_eq!(over_grey(look([102, 0, 0], 0.2), Blend::Subtract), [49, 100, 100]);
    assert_eq!(over_grey(look([255, 51, 0], 1.0), Blend::Multiply), [100, 20, 0]);
    let own = |white, black| compositor.without_screen(look(white, 1.0), look(black, 1.0)).color;
    assert_eq!(own([153, 193, 233], [0, 40, 80]), [0, 100, 200]);
    assert_eq!(own([50, 200, 100], [0; 3]), [50, 200, 100]);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn each_body_lands_once_after_what_it_uses(
        parts in prop::sample::subsequence(vec!["vertex", "fragment", "light"], 0..=3).prop_shuffle(),
        decoys in prop::collection::vec(prop::sample::select(&DECOYS[..]), 3),
        names in prop::sample::subsequence(&CLASHES[..], 0..=3),
    ) {
        let mut code: String = names.iter().map(|name| format!("uniform float {name};")).collect();
        for (part, decoy) in parts.iter().zip(decoys) {
            code += &format!("{decoy}uniform float for_{part};void {part} ( ) {{ {{ }} in_{part}; {decoy}}}");
        }
        let code = query(&code);
        for part in parts {
            let [uniform, body, original] = [format!("for_{part};"), format!("in_{part};"), format!("void {part} (")];
            prop_assert_eq!(code.matches(&body).count(), 1);
            prop_assert!(code.find(&uniform) < code.find(&body));
            prop_assert!(!code.contains(&original));
        }
        for function in ["\nvoid vertex() {", "\nvoid fragment() {"] {
            prop_assert_eq!(code.matches(function).count(), 1);
        }
        prop_assert!(names.iter().all(|name| code.matches(name).count() == 1));
        prop_assert!(spot_query(&code).is_ok());
    }

    #[test]
    fn a_cell_decodes_though_its_bytes_are_off_by_two(
        offset in prop::array::uniform3(-30.0_f32..30.0), color: [u8; 3], opacity in 0_u8..64, error in -2_i8..=2,
    ) {
        let answer = SpotAnswer::decode(&cell(offset, color, opacity, error)).unwrap();
        let look = answer.look.unwrap();
        prop_assert!(answer.offset.abs_diff_eq(offset.into(), 0.00001));
        prop_assert_eq!((look.color, (look.opacity.sqrt() * 63.0).round() as u8), (color, opacity));
    }

    #[test]
    fn no_text_makes_a_query_panic(
        has_header: bool,
        parts in prop::collection::vec(prop_oneof![
            r#"[{};()="\\/*@<>#.,\n ]{1,3}"#,
            "void (vertex|fragment|light)\\(\\) ?(\\{\\}?)?|(render|stencil)_mode |hint_depth_texture|ALPHA|@@>",
            any::<char>().prop_map(String::from),
        ], 0..40),
    ) {
        let code = if has_header { HEADER } else { "" }.to_owned() + &parts.concat();
        prop_assert!(spot_query(&code).is_err() || has_header);
    }
}
