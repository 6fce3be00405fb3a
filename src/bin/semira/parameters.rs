//! An algorithm's described options, as arguments of the command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use semira::analysis::{Parameter, ParameterKind, Settings, Value};
use semira::{Graph, IdKind, VertexId};
use std::num::{NonZeroU32, ParseFloatError};
use std::path::PathBuf;

fn number(text: &str) -> Result<Value, ParseFloatError> {
    text.parse::<i64>().map(Value::from).or_else(|_| text.parse().map(Value::Real))
}

/// Flags parse to `bool`, vertices to `String`, files to `PathBuf`, and all else to `Value`.
pub fn argument_for(parameter: &Parameter) -> Arg {
    let help = match parameter.default_help {
        Some(default) => format!("{} [default: {default}]", parameter.help),
        None => parameter.help.into(),
    };
    let mut plain = Arg::new(parameter.name).long(parameter.name).help(help);
    if let Some(other) = parameter.requires {
        plain = plain.requires(other);
    }
    if let Some(other) = parameter.conflicts_with {
        plain = plain.conflicts_with(other);
    }
    let valued = plain.clone().value_name(parameter.placeholder);
    let signed = valued.clone().allow_negative_numbers(true);
    match parameter.kind {
        ParameterKind::Flag => plain.action(ArgAction::SetTrue),
        ParameterKind::ExtraColumn => plain.action(ArgAction::SetTrue).requires("output"),
        ParameterKind::Count => valued.value_parser(value_parser!(u32).map(Value::from)),
        ParameterKind::PositiveCount => valued.value_parser(|text: &str| {
            text.parse().map(|count: NonZeroU32| Value::from(count.get()))
        }),
        ParameterKind::Seed => valued.value_parser(value_parser!(u64).map(Value::from)),
        ParameterKind::Real => signed.value_parser(|text: &str| text.parse().map(Value::Real)),
        ParameterKind::Choice(words) => {
            valued.value_parser(PossibleValuesParser::new(words).map(Value::Text))
        }
        ParameterKind::Vertex => signed,
        ParameterKind::Vertices => signed.action(ArgAction::Append),
        ParameterKind::VertexFile | ParameterKind::PairFile => {
            valued.value_parser(value_parser!(PathBuf))
        }
        _ => signed.value_parser(number),
    }
}

/// The files that the command line names.
pub fn files<'m>(parameters: &[Parameter], matches: &'m ArgMatches) -> Vec<&'m PathBuf> {
    let takes_file = |parameter: &&Parameter| {
        matches!(parameter.kind, ParameterKind::VertexFile | ParameterKind::PairFile)
    };
    parameters.iter().filter(takes_file).filter_map(|file| matches.get_one(file.name)).collect()
}

/// Adds what the command line gives. Until there is a graph, a file stands for an empty list.
pub fn with_arguments(
    mut settings: Settings,
    parameters: &[Parameter],
    matches: &ArgMatches,
    graph: Option<&Graph>,
) -> semira::Result<Settings> {
    let has_numbers = graph.is_some_and(|graph| graph.id_kind() == IdKind::Numbers);
    let id = |text: &String| match text.parse::<u64>() {
        Ok(number) if has_numbers => VertexId::from(number),
        _ if graph.is_some_and(|graph| graph.has_vertex(text)) => text.into(),
        _ => text.trim().into(),
    };
    for &Parameter { name, kind, .. } in parameters {
        let value: Value = match kind {
            ParameterKind::Flag | ParameterKind::ExtraColumn => matches.get_flag(name).into(),
            ParameterKind::Vertex => matches.get_one(name).map(id).into(),
            ParameterKind::Vertices => {
                matches.get_many(name).map(|all| all.map(id).collect::<Vec<_>>()).into()
            }
            ParameterKind::VertexFile => {
                let read = |path: &PathBuf| {
                    graph.map_or(Ok(Vec::new()), |graph| graph.read_vertices(path))
                };
                matches.get_one(name).map(read).transpose()?.into()
            }
            ParameterKind::PairFile => {
                let read =
                    |path: &PathBuf| graph.map_or(Ok(Vec::new()), |graph| graph.read_pairs(path));
                matches.get_one(name).map(read).transpose()?.into()
            }
            _ => matches.get_one::<Value>(name).cloned().into(),
        };
        settings = settings.set(name, value);
    }
    Ok(settings)
}
