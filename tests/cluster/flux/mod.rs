//! `helm rdiff flux`.
//!
//! Each scenario starts from one deployed release, changes the repository, and says what the
//! preview must show. Under `scripts/test --flux FOLDER`, Flux's real controllers deploy that
//! release, and then have to do what was predicted.

mod charts;
mod controllers;
mod kustomizations;
mod lifecycle;
mod review;
mod scene;
mod stand_in;
mod writes;
