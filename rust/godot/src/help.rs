//! The editor's help pages: what the engine knows of each class, with the text of its doc comments.

use godot::classes::ClassDb;
use godot::global::{type_string, var_to_str};
use godot::prelude::*;
use godot::register::info::MethodFlags;

/// Class, member and text. A class's own text is under its own name, and settings that two share are under none.
const TEXTS: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/help.rs"));

pub fn register() {
    for (class, _, text) in
        TEXTS.iter().filter(|(class, member, _)| class == member && ClassDb::singleton().class_exists(*class))
    {
        let xml = page(class, text);
        // SAFETY: the editor has been initialised, and reads `len` bytes of UTF-8 before the call returns.
        unsafe {
            godot::sys::interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                xml.as_ptr().cast(),
                xml.len() as i64,
            )
        };
    }
}

fn escaped(text: &str) -> GString {
    GString::from(text).xml_escape_ex().escape_quotes(true).done()
}

/// From Markdown's paragraphs, code spans and fenced blocks.
fn bbcode(markdown: &str) -> GString {
    let mut result = String::new();
    for (index, section) in markdown.split("```").enumerate() {
        if index % 2 == 1 {
            result += &format!(
                "\n[codeblock lang=gdscript]\n{}[/codeblock]\n",
                section.split_once('\n').unwrap_or_default().1
            );
            continue;
        }
        let prose: Vec<String> =
            section.trim().split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect();
        for (index, span) in prose.join("\n").split('`').enumerate() {
            result += &if index % 2 == 1 { format!("[code]{span}[/code]") } else { span.to_owned() };
        }
    }
    escaped(&result)
}

/// The GDScript type in one of ClassDB's descriptions of a value.
fn type_of(value: &VarDictionary) -> String {
    const NIL_IS_VARIANT: i64 = 1 << 17;
    let (kind, class, element) = (
        value.get_or_nil("type").to::<i64>(),
        value.get_or_nil("class_name").to_string(),
        value.get_or_nil("hint_string").to_string(),
    );
    match VariantType::from_ord(kind as i32) {
        VariantType::NIL if value.get_or_nil("usage").to::<i64>() & NIL_IS_VARIANT == 0 => "void".into(),
        VariantType::NIL => "Variant".into(),
        VariantType::OBJECT if !class.is_empty() => class,
        VariantType::ARRAY if !element.is_empty() => {
            // A hint is a type's number, then a colon and the class if it is an object's; or just a name.
            let last = element.trim_end_matches(':').rsplit(':').next().unwrap_or_default();
            let builtin = last.split('/').next().and_then(|kind| kind.parse().ok());
            format!("{}[]", builtin.map_or(last.into(), |kind| type_string(kind).to_string()))
        }
        _ => type_string(kind).to_string(),
    }
}

fn literal(value: &Variant) -> String {
    if value.booleanize() || value.get_type() != VariantType::OBJECT {
        var_to_str(value).to_string()
    } else {
        "null".into()
    }
}

fn parameters(callable: &VarDictionary) -> String {
    let arguments: Array<VarDictionary> = callable.get_or_nil("args").to();
    let parameter = |(index, argument): (usize, VarDictionary)| {
        let kind = type_of(&argument).replace("void", "Variant");
        format!("<param index=\"{index}\" name=\"{}\" type=\"{kind}\"/>", argument.get_or_nil("name"))
    };
    arguments.iter_shared().enumerate().map(parameter).collect()
}

/// A paragraph, as the editor reads no defaults from an extension's XML.
fn default_arguments(method: &VarDictionary) -> String {
    let (arguments, defaults): (Array<VarDictionary>, VarArray) =
        (method.get_or_nil("args").to(), method.get_or_nil("default_args").to());
    let optional = arguments.iter_shared().skip(arguments.len() - defaults.len()).zip(defaults.iter_shared());
    let listed: Vec<String> = optional
        .map(|(argument, default)| format!("`{} = {}`", argument.get_or_nil("name"), literal(&default)))
        .collect();
    if listed.is_empty() { String::new() } else { format!("\nOptional: {}.", listed.join(", ")) }
}

fn page(class: &str, text: &str) -> String {
    let classes = ClassDb::singleton();
    let text_of = |name: &str| {
        TEXTS
            .iter()
            .find(|(owner, member, _)| [class, ""].contains(owner) && *member == name)
            .map(|(.., text)| *text)
    };
    let blank: Gd<Object> = classes.instantiate(class).to();
    // Accessors and internal methods have no text, and so no entry.
    let section =
        |tag: &str, members: Array<VarDictionary>, entry: &dyn Fn(&str, &str, &VarDictionary) -> String| {
            let described = |member: VarDictionary| {
                let name = member.get_or_nil("name").to_string();
                text_of(&name).map(|text| entry(&name, text, &member))
            };
            format!("<{tag}>{}</{tag}>", members.iter_shared().filter_map(described).collect::<String>())
        };

    let methods = section(
        "methods",
        classes.class_get_method_list_ex(class).no_inheritance(true).done(),
        &|name, text, method| {
            let qualifiers = if method.get_or_nil("flags").to::<MethodFlags>().is_set(MethodFlags::STATIC) {
                "static"
            } else {
                ""
            };
            let (returned, parameters) = (type_of(&method.get_or_nil("return").to()), parameters(method));
            format!(
                "<method name=\"{name}\" qualifiers=\"{qualifiers}\"><return type=\"{returned}\"/>{parameters}<description>{}</description></method>",
                bbcode(&(text.to_owned() + &default_arguments(method)))
            )
        },
    );
    let signals = section(
        "signals",
        classes.class_get_signal_list_ex(class).no_inheritance(true).done(),
        &|name, text, signal| {
            format!(
                "<signal name=\"{name}\">{}<description>{}</description></signal>",
                parameters(signal),
                bbcode(text)
            )
        },
    );
    let members = section(
        "members",
        classes.class_get_property_list_ex(class).no_inheritance(true).done(),
        &|name, text, property| {
            let (kind, default) = (type_of(property), blank.get(name));
            let usage = match kind.as_str() {
                "Callable" => String::new(),
                _ => example(class, name, &kind, &literal(&default)),
            };
            format!(
                "<member name=\"{name}\" type=\"{kind}\" setter=\"\" getter=\"\">{}</member>",
                bbcode(&(text.to_owned() + &usage))
            )
        },
    );
    blank.try_cast::<Node>().into_iter().for_each(Gd::free);
    let constant = |name: &GString| {
        let (value, text) =
            (classes.class_get_integer_constant(class, &StringName::from(name)), text_of(&name.to_string())?);
        Some(format!("<constant name=\"{name}\" value=\"{value}\">{}</constant>", bbcode(text)))
    };
    let constants: String = classes
        .class_get_integer_constant_list_ex(class)
        .no_inheritance(true)
        .done()
        .as_slice()
        .iter()
        .filter_map(constant)
        .collect();
    let (brief, rest) = text.split_once("\n\n").unwrap_or((text, ""));
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"{class}\" inherits=\"{}\"><brief_description>{}</brief_description>\
         <description>{}</description>{methods}{members}{signals}<constants>{constants}</constants></class>",
        classes.get_parent_class(class),
        bbcode(brief),
        bbcode(rest),
    )
}

/// A property's default, and how a script sets it.
fn example(class: &str, property: &str, kind: &str, default: &str) -> String {
    let object = class.trim_start_matches("Dissolve").trim_end_matches("3D").to_lowercase();
    let value = match kind {
        "bool" => (default == "false").to_string(),
        "NodePath[]" => "[^\"../Wall\"]".into(),
        "DissolveLayer[]" => "[DissolveLayer.new()]".into(),
        "NodePath" => "^\"../Hero\"".into(),
        "Node3D" => "$Enemy".into(),
        "String" => "\"thanos_snap\"".into(),
        "Material" => "StandardMaterial3D.new()".into(),
        "Mesh" => "SphereMesh.new()".into(),
        "Texture2D" | "Texture3D" => format!("Noise{kind}.new()"),
        _ if default == "null" => format!("{kind}.new()"),
        _ => default.into(),
    };
    format!("\nThe default is `{default}`.```\n{object}.{property} = {value}\n```")
}
