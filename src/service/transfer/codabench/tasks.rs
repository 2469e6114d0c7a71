//! A task folder for each task of a bundle.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use serde_json::{Value, json};

use super::bundle::{Bundle, Column};
use super::folders::{Folders, files_in, is_zip};
use super::new_slug;
use crate::programs::can_install;
use crate::scoring::{FileRole, Settings, TaskSpec, decode_file};
use crate::service::{Error, Result, programs};

/// What programs count on in CodaLab's own images: each module with its package.
const IN_THE_USUAL_IMAGES: [(&str, &str); 10] = [
    ("numpy", "numpy"),
    ("scipy", "scipy"),
    ("sklearn", "scikit-learn"),
    ("pandas", "pandas"),
    ("matplotlib", "matplotlib"),
    ("seaborn", "seaborn"),
    ("yaml", "pyyaml"),
    ("psutil", "psutil"),
    ("PIL", "pillow"),
    ("jinja2", "jinja2"),
];
const MAX_SAMPLES_TRIED: usize = 6;

/// Gives each task's folder. A task that no phase has gets none.
pub fn write_all(bundle: &Bundle, folders: &mut Folders) -> Result<Vec<String>> {
    programs::allowed(&folders.cx.app)?;
    let (mut names, mut taken) = (Vec::<String>::new(), HashSet::new());
    let (mut run_names, mut without_sample) = (HashMap::new(), Vec::new());
    let measures = measures(&bundle.columns, folders);
    for (place, task) in bundle.tasks.iter().enumerate() {
        let phases = Vec::from_iter(bundle.phases.iter().filter(|it| it.tasks.contains(&place)));
        let mut earlier = bundle.tasks.iter().zip(&names);
        let twin = earlier.find(|(it, name)| {
            (&it.program, &it.reference) == (&task.program, &task.reference) && !name.is_empty()
        });
        if twin.is_some() || phases.is_empty() {
            names.push(twin.map(|it| it.1.clone()).unwrap_or_default());
            continue;
        }
        let name = new_slug(&task.name, "task", &mut taken);
        let folder = folders.to.join(&name);
        folders.copy_gold(&task.reference, &folder.join("reference_data"))?;
        folders.copy_named(&task.program, &folder.join("scoring_program"))?;
        let mut program = json!({ "measures": measures.declared });
        let most = programs::allowed(&folders.cx.app)?.bounds.time.as_secs();
        if let Some(seconds) = phases
            .iter()
            .filter_map(|it| it.seconds)
            .max()
            .map(u64::from)
        {
            program["timeout"] = seconds.min(most).into();
            if seconds > most {
                folders.note(format!(
                    "The time limit of {seconds} s is lowered to this site’s {most} s."
                ));
            }
        }
        choose_environment(
            bundle,
            &folder.join("scoring_program"),
            &mut program,
            folders,
        )?;

        let declared = Vec::from_iter(task.solutions.iter().filter_map(|it| folders.find(it)));
        let kits = phases
            .iter()
            .flat_map(|it| &it.files)
            .filter_map(|it| folders.find(it));
        let kits = Vec::from_iter(kits);
        let mut sample = None;
        for candidate in samples(&declared, &kits)?
            .into_iter()
            .take(MAX_SAMPLES_TRIED)
        {
            if works_on(&candidate, &folder, &program, &measures.shown, folders)? {
                run_names.insert(&task.program, lone_name(&folder.join("sample"))?);
                sample = Some(candidate);
                break;
            }
        }
        if sample.is_none() {
            let _ = fs::remove_dir_all(folder.join("sample"));
            without_sample.push((&task.program, folder, program));
        }
        if !declared.is_empty() && sample.as_ref().is_none_or(|it| !declared.contains(it)) {
            let shown = |path: &PathBuf| {
                path.strip_prefix(&folders.from)
                    .unwrap_or(path)
                    .display()
                    .to_string()
            };
            let instead = sample
                .as_ref()
                .map_or("the reference data".to_owned(), shown);
            folders.note(format!("The program of “{}” fails on the solution that is named for it, and was tried on {instead}.", task.name));
        }
        names.push(name);
    }
    // A program wants the same name in each of its tasks.
    for (code, folder, mut program) in without_sample {
        if let Some(Some(name)) = run_names.get(code) {
            program["run_name"] = name.clone().into();
        }
        write_task_file(&folder, &program, &measures.shown)?;
    }
    Ok(names)
}

/// The path of a folder's file, if it has only one.
fn lone_name(folder: &Path) -> Result<Option<String>> {
    Ok(match &files_in(folder)?[..] {
        [only] => only
            .strip_prefix(folder)
            .ok()
            .map(|it| it.to_string_lossy().into()),
        _ => None,
    })
}

struct Measures {
    declared: Vec<Value>,
    /// Those that are not hidden, if some are.
    shown: Option<Vec<String>>,
}

fn measures(columns: &[Column], folders: &mut Folders) -> Measures {
    let (mut declared, mut shown) = (Vec::new(), Vec::new());
    let is_source = |key: &String| {
        columns
            .iter()
            .any(|it| it.computed.as_ref().is_some_and(|it| it.1.contains(key)))
    };
    for column in columns {
        let mut measure = json!({"key": column.key, "lower_is_better": column.ascends});
        (column.title.iter()).for_each(|title| measure["title"] = title.clone().into());
        let left_out = match &column.computed {
            // No two starts of a program would agree on it.
            _ if ["duration", "time"].contains(&column.key.to_lowercase().as_str()) => {
                Some("it measures time")
            }
            _ if column.is_hidden && !is_source(&column.key) => Some("it is hidden"),
            Some((how, of))
                if ["sum", "avg", "min", "max"].contains(&how.as_str()) && !of.is_empty() =>
            {
                (measure["computed"], measure["of"]) = (json!(how), json!(of));
                None
            }
            Some(_) => Some("it is computed in a way that Goldboard lacks"),
            None => None,
        };
        if let Some(reason) = left_out {
            folders.note(format!(
                "The column {} is left out, since {reason}.",
                column.key
            ));
            continue;
        }
        shown.extend((!column.is_hidden).then(|| column.key.clone()));
        declared.push(measure);
    }
    Measures {
        shown: (shown.len() < declared.len()).then_some(shown),
        declared,
    }
}

/// No Docker image is run. The operator's environment for it is the best stand-in.
fn choose_environment(
    bundle: &Bundle,
    code: &Path,
    program: &mut Value,
    folders: &mut Folders,
) -> Result<()> {
    let image = bundle.image.as_deref().unwrap_or("codalab/codalab-legacy");
    if let Some(name) = programs::allowed(&folders.cx.app)?
        .environments
        .standing_in_for(image)
    {
        program["environment"] = name.into();
        return Ok(());
    }
    let (files, mut packages) = (files_in(code)?, BTreeSet::new());
    for file in files
        .iter()
        .filter(|it| it.extension().is_some_and(|it| it == "py"))
    {
        let source = decode_file(file)?;
        let imports = source
            .lines()
            .map(str::trim)
            .filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
        for module in imports
            .flat_map(|it| it.split(','))
            .filter_map(|it| it.trim().split(['.', ' ']).next())
        {
            packages.extend(
                IN_THE_USUAL_IMAGES
                    .iter()
                    .find(|it| it.0 == module)
                    .map(|it| it.1),
            );
        }
    }
    let packages = Vec::from_iter(packages);
    let with = match files.iter().find(|it| {
        it.file_name()
            .is_some_and(|it| it.to_string_lossy().starts_with("metadata"))
    }) {
        _ if files.iter().any(|it| it.ends_with("requirements.txt")) => {
            "its requirements.txt".to_owned()
        }
        Some(metadata) if !packages.is_empty() && can_install() => {
            fs::write(
                metadata.with_file_name("requirements.txt"),
                packages.join("\n") + "\n",
            )?;
            format!(
                "today’s {}, which may not be the image’s versions",
                packages.join(", ")
            )
        }
        _ => "the packages that this machine has".to_owned(),
    };
    folders.note(format!(
        "The Docker image {image} is not used. The program runs with {with}."
    ));
    Ok(())
}

/// The named solutions first. A bundle can name the wrong one, so those beside them and the zips of
/// its starting kits follow.
fn samples(declared: &[PathBuf], kits: &[PathBuf]) -> Result<indexmap::IndexSet<PathBuf>> {
    let mut all = indexmap::IndexSet::from_iter(declared.iter().cloned());
    let folders = declared.iter().filter_map(|it| it.parent());
    for folder in folders.filter(|it| !it.join(super::FILE_NAME).exists()) {
        all.extend(BTreeSet::from_iter(
            fs::read_dir(folder)?.flatten().map(|it| it.path()),
        ));
    }
    for kit in kits {
        all.extend(files_in(kit)?.into_iter().filter(|it| is_zip(it)));
    }
    Ok(all)
}

/// Leaves the task folder with this sample in it.
fn works_on(
    sample: &Path,
    folder: &Path,
    program: &Value,
    shown: &Option<Vec<String>>,
    folders: &Folders,
) -> Result<bool> {
    let (place, mut program) = (folder.join("sample"), program.clone());
    let _ = fs::remove_dir_all(&place);
    folders.copy(sample, &place)?;
    // Participants can then send that one file under any name.
    if let Some(name) = lone_name(&place)? {
        program["run_name"] = name.into();
    }
    write_task_file(folder, &program, shown)?;
    match programs::try_folder(&folders.cx.app, &TaskSpec::from_folder(folder)?) {
        Err(Error::BadFiles { .. }) => Ok(false),
        tried => tried.map(|()| true),
    }
}

fn write_task_file(folder: &Path, program: &Value, shown: &Option<Vec<String>>) -> Result<()> {
    let mut settings = Settings::new("program");
    settings.set("program", program);
    settings.measures.clone_from(shown);
    let files = [
        (FileRole::Gold, "reference_data"),
        (FileRole::Program, "scoring_program"),
        (FileRole::Sample, "sample"),
    ];
    let files = files
        .into_iter()
        .filter(|(_, name)| folder.join(name).exists());
    let text = settings.to_task_toml(&files.map(|(role, name)| (role, name.to_owned())).collect());
    Ok(fs::write(folder.join("task.toml"), text).context("cannot write a task")?)
}
