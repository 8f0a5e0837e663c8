//! Pristine copies for cases to run in. Each fixture is listed, and its `setup` run, once.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::manifest::Binding;
use crate::process::{Request, Running};
use crate::project::{FIXTURES, Project};
use crate::sandbox::{Mirror, Scratch, Snapshot, Tree};

/// A fixture's name (none for the project) and its `setup`.
pub type Key<'a> = (Option<&'a str>, Option<&'a str>);

pub fn key_of(binding: &Binding) -> Key<'_> {
    (binding.fixture.as_ref().map(|name| name.as_str()), binding.setup.as_deref())
}

struct Template {
    tree: Arc<Tree>,
    name: PathBuf,
    /// From the top of a copy to where commands run.
    inside: PathBuf,
    /// What `setup` started, such as a server, and the folder that it ran in. Both last until the cases are done.
    _setup: Option<(Mutex<Running>, Mirror)>,
}

pub struct Fixtures<'a> {
    project: &'a Project,
    scratch: &'a Scratch,
    templates: HashMap<Key<'a>, OnceLock<Result<Template, String>>>,
}

/// One worker's copy, kept from case to case.
#[derive(Default)]
pub struct Slot(Option<Mirror>);

impl Slot {
    /// Gives the copy up, as a process that is still alive could write to it at any time.
    pub fn abandon(&mut self) {
        self.0 = None;
    }

    /// The files that were handed out, and have been changed or deleted since.
    pub fn touched(&mut self) -> io::Result<Vec<PathBuf>> {
        self.0.as_mut().map_or(Ok(Vec::new()), Mirror::reset)
    }
}

impl<'a> Fixtures<'a> {
    pub fn new(project: &'a Project, scratch: &'a Scratch, bindings: impl Iterator<Item = &'a Binding>) -> Self {
        Self { project, scratch, templates: bindings.map(|binding| (key_of(binding), OnceLock::new())).collect() }
    }

    /// Puts a pristine copy in `slot`, and returns the folder to run in, or why the case cannot be judged.
    pub fn pristine(&self, binding: &'a Binding, timeout: Duration, slot: &mut Slot) -> Result<PathBuf, String> {
        let key = key_of(binding);
        let template =
            self.templates[&key].get_or_init(|| self.prepare(key, timeout)).as_ref().map_err(String::clone)?;
        let reused = slot.0.take().filter(|mirror| mirror.is_of(&template.tree));
        let mirror = match reused.and_then(|mut mirror| mirror.reset().is_ok().then_some(mirror)) {
            Some(mirror) => mirror,
            None => Mirror::new(template.tree.clone(), self.scratch, &template.name).map_err(cannot_copy)?,
        };
        Ok(slot.0.insert(mirror).path().join(&template.inside))
    }

    fn prepare(&self, (fixture, setup): Key, timeout: Duration) -> Result<Template, String> {
        let template = self.list(fixture)?;
        let Some(setup) = setup else { return Ok(template) };
        let mirror = Mirror::new(template.tree, self.scratch, &template.name).map_err(cannot_copy)?;
        let request = Request::new(setup, &mirror.path().join(&template.inside), &self.project.root, timeout);
        let cannot_run = |error| format!("Setup could not run: {error}.");
        let mut running = Running::start(&request).map_err(cannot_run)?;
        let output = running.wait(&mut |_| ()).map_err(cannot_run)?;
        if !output.succeeded() {
            return Err(format!("Setup `{}` {}.\n{}", setup.trim(), output.ending, output.tail())
                .trim_end()
                .to_owned());
        }
        let tree = Arc::new(Tree::of(mirror.path(), mirror.path()).map_err(cannot_copy)?);
        Ok(Template { tree, _setup: Some((Mutex::new(running), mirror)), ..template })
    }

    fn list(&self, fixture: Option<&str>) -> Result<Template, String> {
        let Some(fixture) = fixture else {
            let snapshot = Snapshot::take(&self.project.root, self.scratch).map_err(cannot_copy)?;
            return Ok(Template {
                name: snapshot.name().to_owned(),
                tree: snapshot.tree,
                inside: snapshot.project,
                _setup: None,
            });
        };
        let folder = self.project.path(FIXTURES).join(fixture);
        if !folder.is_dir() {
            return Err(format!("The fixture {FIXTURES}/{fixture} is not a folder. Git does not keep an empty one."));
        }
        let tree = Arc::new(Tree::of(&folder, &self.project.root).map_err(cannot_copy)?);
        let name = Path::new(fixture).file_name().unwrap_or_default().into();
        Ok(Template { tree, name, inside: PathBuf::new(), _setup: None })
    }
}

fn cannot_copy(error: io::Error) -> String {
    format!("The fixture could not be copied: {error}.")
}
