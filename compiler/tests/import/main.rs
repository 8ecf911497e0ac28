//! The importer and the validator, through the public API, on files that the tests build.

mod accessors;
mod animation;
mod artifacts;
mod builder;
mod cache;
mod compression;
mod extensions;
mod images;
mod logical;
mod materials;
mod mutation;
mod profiles;
mod refusals;
mod samples;
mod scenes;
mod tangents;
mod uris;
mod validator;
