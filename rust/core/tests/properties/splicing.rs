use dissolve_core::shader::{
    DotShader, DotShape, Features, MAX_SHADER_BYTES, SpliceError, Traits, includes_cut, mask_tiles, splice,
    without_instance_uniforms,
};
use proptest::prelude::*;

const HEADER: &str = "shader_type spatial;";
/// Things that look like landmarks and are not.
const DECOYS: [&str; 8] = [
    " ",
    "\r\n",
    "// void fragment() { é\n",
    "/* } void vertex() { ; */",
    "uniform int a : hint_enum(\"}\", \"\\\"{\");",
    "void fragment_helper() { if (true) { } }",
    "struct S { float vertex; };",
    "const float fragments[1] = {1.0};",
];
const CLASHES: [&str; 4] = ["dissolve_front", "dissolve2_key", "dissolve_local_key", "DISSOLVE_UNSHADED"];

fn filler() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&DECOYS[..]), 0..4).prop_map(|parts| parts.concat())
}

fn is_subsequence(short: &str, long: &str) -> bool {
    let mut rest = long.chars();
    short.chars().all(|wanted| rest.any(|found| found == wanted))
}

#[test]
fn what_cannot_be_spliced_says_why() {
    let error = |code: &str| splice(code, &[Features::default()]).unwrap_err();
    assert_eq!(error("shader_type canvas_item;"), SpliceError::NotSpatial);
    assert_eq!(error(""), SpliceError::NotSpatial);
    assert_eq!(error("shader_type spatial; void fragment() {"), SpliceError::Unbalanced);
    assert_eq!(error(&" ".repeat(MAX_SHADER_BYTES + 1)), SpliceError::TooLong);
}

#[test]
fn an_interior_turns_culling_off_once() {
    for modes in ["", "render_mode unshaded, cull_back;", "render_mode cull_disabled;"] {
        let code =
            splice(&format!("{HEADER}{modes}"), &[Features { interior: true, ..Features::default() }; 2])
                .unwrap()
                .code;
        assert_eq!((code.matches("cull_disabled").count(), code.matches("cull_back").count()), (1, 0));
    }
}

#[test]
fn nested_cuts_get_names_of_their_own_and_read_the_unmoved_vertex() {
    let spliced =
        splice(&format!("{HEADER} uniform float dissolve2_front;"), &[Features::default(); 3]).unwrap();
    assert_eq!(spliced.prefixes, ["dissolve_", "dissolve3_", "dissolve4_"]);
    for prefix in &spliced.prefixes {
        assert_eq!(spliced.code.matches(&format!("uniform vec4 {prefix}front")).count(), 1);
    }
    assert_eq!(spliced.code.matches("VERTEX = dissolve5_local_unmoved;").count(), 3);
}

#[test]
fn a_tile_mask_comes_last_in_the_vertex_function() {
    let code = mask_tiles(&format!("{HEADER} void vertex() {{ POSITION = LAST; }}")).unwrap().code;
    assert!(code.find("LAST").unwrap() < code.find("if (dissolve_is_masked").unwrap());
    assert!(code.contains("#define DISSOLVE_WRITES_POSITION"));
    assert!(!mask_tiles(HEADER).unwrap().code.contains("#define"));
}

#[test]
fn instance_uniforms_become_ordinary_ones() {
    let code = "uniform float a; // instance uniform int no;\ninstance uniform lowp vec4 b : source_color, instance_index(2) = vec4(1);
        instance uniform int c:instance_index(3); instance\r\nuniform float d : instance_index(4), hint_range(0, 1);";
    let (plain, names) = without_instance_uniforms(code);
    assert_eq!(names, ["b", "c", "d"]);
    let expected = "uniform float a; // instance uniform int no; uniform lowp vec4 b : source_color = vec4(1); \
        uniform int c; uniform float d : hint_range(0, 1);";
    assert_eq!(plain.split_whitespace().collect::<Vec<_>>().join(" "), expected);
}

proptest! {
    #![proptest_config(crate::config())]

    #[test]
    fn the_cut_lands_in_the_entry_functions_and_the_rest_stays(
        fillers in [filler(), filler(), filler()], has in any::<[bool; 3]>(), names in prop::sample::subsequence(&CLASHES[..], 0..=4),
    ) {
        let when = |is_on: bool, text: &str| if is_on { text.to_owned() } else { String::new() };
        let vertex = when(has[0], "void\tvertex ( ) /* { */ { FIRST; }");
        let fragment = when(has[1], "void fragment() { { } LAST; // }\n}");
        let declared: String = names.iter().map(|name| format!("uniform float {name};")).collect();
        let code = [&when(has[2], "\u{feff}"), HEADER, &fillers[0], &declared, &vertex, &fillers[1], &fragment, &fillers[2]].concat();
        let spliced = splice(&code, &[Features::default()]).unwrap();
        let place = |text: &str| spliced.code.find(text).unwrap();

        prop_assert!(is_subsequence(&code, &spliced.code));
        prop_assert!(names.iter().all(|name| spliced.code.matches(name).count() == 1));
        let (sets_key, discards) = (place("_rest = vec4("), place("discard;"));
        prop_assert!(!has[0] || (place("void\tvertex") < sets_key && sets_key < place("FIRST")));
        prop_assert!(!has[1] || place("LAST") < discards);
        // Splicing again finds a well-formed shader with both functions.
        let again = splice(&spliced.code, &[Features::default()]).unwrap().code;
        prop_assert_eq!(again.matches("\nvoid vertex() {\n").count(), usize::from(!has[0]));
        prop_assert_eq!(again.matches("\nvoid fragment() {\n").count(), spliced.code.matches("\nvoid fragment() {\n").count());
    }

    #[test]
    fn no_text_makes_it_panic(
        has_header: bool,
        parts in prop::collection::vec(prop_oneof![
            r#"[{};()="\\/*@<>#.,\n ]{1,3}"#,
            "void (vertex|fragment)\\(\\) ?\\{?|render_mode |cull_back|uniform (vec3|sampler2D) a|instance |instance_index|:|a|1|@@>",
            any::<char>().prop_map(String::from),
        ], 0..40),
    ) {
        let code = if has_header { HEADER } else { "" }.to_owned() + &parts.concat();
        let features = Features { interior: true, ..Features::default() };
        prop_assert!(splice(&code, &[features]).is_err() || has_header);
        prop_assert!(mask_tiles(&code).is_err() || has_header);
        prop_assert!(!includes_cut(&code) && without_instance_uniforms(&code).1.iter().all(|name| code.contains(name)));
    }
}

#[test]
fn the_dots_take_one_varying_and_a_shaders_own_are_counted_as_the_engine_does() {
    for shape in [DotShape::Solid, DotShape::Sprite, DotShape::Flake, DotShape::Spark, DotShape::Smoke] {
        let code = DotShader { shape, ..DotShader::default() }.code();
        let declared: String = code.lines().filter(|line| line.starts_with("varying")).collect();
        assert_eq!(Traits::of(&format!("shader_type spatial; {declared}")).varyings, 1);
    }
    let code = "shader_type spatial; void f() {} varying flat mat3 a; varying vec2 b[4]; uniform mat4 c[9];";
    assert_eq!(Traits::of(code).varyings, 7);
}
