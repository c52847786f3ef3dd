//! Seeded charts three levels deep, and seeded `--set` arguments. The case's number is its seed.

use crate::oracle::{Case, HELMS, check_all};
use fastrand::Rng;
use helm_rdiff::object::{Value, json};
use helm_rdiff::values::SetKind;

/// So few that layers keep meeting.
const KEYS: [&str; 3] = ["a", "b", "c"];

fn count() -> u64 {
    std::env::var("RDIFF_CASES").map_or(60, |count| count.parse().expect("RDIFF_CASES is a number"))
}

/// A subchart as its parent's values see it.
struct Section {
    name: String,
    inner: Vec<Section>,
}

struct Generator {
    rng: Rng,
    case: Case,
    /// Makes every number unique, so that a value from the wrong layer shows.
    serial: u32,
}

impl Generator {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn value(&mut self, depth: u8) -> Value {
        self.serial += 1;
        match self.rng.u8(..if depth == 0 { 6 } else { 13 }) {
            0 | 1 => Value::Null,
            2 => json!([self.serial, {"a": null}]),
            3..6 => self.serial.into(),
            _ => self.map(depth - 1),
        }
    }

    fn map(&mut self, depth: u8) -> Value {
        let mut map = json!({});
        for key in KEYS {
            if self.chance(55) {
                map[key] = self.value(depth);
            }
        }
        map
    }

    fn switch(&mut self) -> Value {
        [json!(true), json!(true), json!(true), json!(false), json!("false"), Value::Null]
            [self.rng.usize(..6)]
        .clone()
    }

    fn values(&mut self, sections: &[Section]) -> Value {
        let mut values = self.map(2);
        if self.chance(55) {
            values["global"] = if self.chance(92) { self.map(2) } else { self.value(0) };
        }
        if self.chance(30) {
            values["enabled"] = self.switch();
        }
        if self.chance(25) {
            values["tags"] = json!({self.pick(&["front", "back"]): self.switch()});
        }
        if self.chance(30) {
            values["exports"] = json!({"data": self.map(2)});
        }
        for section in sections {
            if self.chance(55) {
                values[&section.name] =
                    if self.chance(98) { self.values(&section.inner) } else { self.value(0) };
            }
        }
        values
    }

    fn dependency(&mut self, name: &str, alias: Option<&str>, sibling: &str) -> Value {
        let version =
            if self.chance(92) { self.pick(&["1.2.3", "1.x", "^1.0.0", "*"]) } else { "2.0.0" };
        let mut entry = json!({"name": name, "version": version, "alias": alias});
        if self.chance(45) {
            let own = format!("{}.enabled", alias.unwrap_or(name));
            entry["condition"] = self
                .pick(&[&own, &own, &format!("missing,{own}"), &format!("enabled, {own}")])
                .as_str()
                .into();
        }
        if self.chance(30) {
            entry["tags"] = json!(["front", "back"][self.rng.usize(..2)..]);
        }
        let imports = (0..self.rng.u8(..3)).map(|_| {
            let child = self.pick(&["a", "b", "a.b", "global", "exports.data"]);
            let parent = self.pick(&[".", "a", "b", "c.a", "imported", "global", sibling]);
            if self.chance(25) { json!("data") } else { json!({"child": child, "parent": parent}) }
        });
        entry["import-values"] = imports.collect();
        entry
    }

    /// Writes a chart and those below it, and returns its sections.
    fn chart(&mut self, folder: &str, name: &str, levels: u8) -> Vec<Section> {
        let (mut sections, mut dependencies) = (Vec::new(), Vec::new());
        let names = [["leaf", "twig"], ["db", "web"]]
            .get(usize::from(levels).wrapping_sub(1))
            .map_or(&[][..], |names| &names[..self.rng.usize(1..=2)]);
        let declares = self.chance(85);
        for (nth, subchart) in names.iter().enumerate() {
            let inner = self.chart(&format!("{folder}charts/{subchart}/"), subchart, levels - 1);
            let (first, second) = (format!("{subchart}1"), format!("{subchart}2"));
            // Helm meets undeclared subcharts in random order, so a chart that declares any leaves
            // out only one.
            let aliases = match self.rng.u8(..10) {
                _ if !declares => vec![],
                0 if nth == 0 => vec![],
                1 | 2 => vec![Some(first.as_str())],
                3 => vec![Some(first.as_str()), Some(second.as_str())],
                4 => vec![None, Some(second.as_str())],
                _ => vec![None],
            };
            dependencies
                .extend(aliases.iter().map(|alias| self.dependency(subchart, *alias, names[0])));
            let name = aliases.first().copied().flatten().unwrap_or(subchart).to_owned();
            sections.extend(
                (aliases.len() == 2).then(|| Section { name: second.clone(), inner: vec![] }),
            );
            sections.push(Section { name, inner });
            if !declares {
                break;
            }
        }
        let metadata = json!({"apiVersion": "v2", "name": name, "version": "1.2.3", "dependencies": declares.then_some(dependencies)});
        let values = self.values(&sections);
        let files = [
            ("Chart.yaml", metadata.to_string()),
            ("values.yaml", values.to_string()),
            ("crds/crd.yaml", format!("crd: /{folder}\n")),
        ];
        self.case.chart.extend(files.map(|(file, text)| (format!("{folder}{file}"), text)));
        sections
    }

    fn flag(&mut self, mut sections: &[Section]) -> (SetKind, String) {
        let mut path = Vec::new();
        while !sections.is_empty() && self.chance(55) {
            let section = &sections[self.rng.usize(..sections.len())];
            path.push(section.name.as_str());
            sections = &section.inner;
        }
        path.extend(self.chance(30).then_some("global"));
        path.extend((0..self.rng.u8(1..=2)).map(|_| self.pick(&KEYS)));
        match self.rng.u8(..5) {
            0 => (SetKind::Json, format!("{}={}", path.join("."), self.value(1))),
            1 | 2 => (SetKind::Typed, format!("{}=null", path.join("."))),
            _ => (self.pick(&[SetKind::Typed, SetKind::String]), format!("{}=7", path.join("."))),
        }
    }
}

fn chart_case(seed: u64) -> Case {
    let mut generator = Generator { rng: Rng::with_seed(seed), case: Case::default(), serial: 100 };
    let sections = generator.chart("", "top", 2);
    let files = (0..generator.rng.u8(..3))
        .map(|_| generator.values(&sections).to_string().into_bytes())
        .collect();
    let flags = (0..generator.rng.u8(..3)).map(|_| generator.flag(&sections)).collect();
    Case { files, flags, ..generator.case }
}

/// Mostly well-formed assignments over a small file, with a stray character here and there.
fn flag_case(seed: u64) -> Case {
    const STEPS: [&str; 9] = [".a", ".b", "[0]", "[1]", "[2]", "[02]", r"\.x", ".", ".é"];
    const WORDS: [&str; 16] = [
        "",
        "1",
        "007",
        "-007",
        "+5",
        "TRUE",
        "null",
        "1.5",
        "{1,x}",
        "{}",
        r"x\,y",
        "p=q",
        "\"s\"",
        "[1,{\"a\":2}]",
        " 2 ",
        r"tru\e",
    ];
    let mut rng = Rng::with_seed(seed);
    let flag = |rng: &mut Rng| {
        let kind = rng
            .choice([
                SetKind::Typed,
                SetKind::Typed,
                SetKind::String,
                SetKind::Json,
                SetKind::Literal,
            ])
            .unwrap();
        let words = if kind == SetKind::Json {
            &["", "1", "null", "{\"a\":1.0}", "\"s\"", "[1]", " 2 ", "x"][..]
        } else {
            &WORDS
        };
        let mut assignments = Vec::new();
        for _ in 0..rng.u8(1..=2) {
            let steps: String = (0..rng.u8(..3)).map(|_| rng.choice(STEPS).unwrap()).collect();
            assignments.push(format!(
                "{}{steps}={}",
                rng.choice(["m", "l", "p", "q", "r", "s"]).unwrap(),
                rng.choice(words).unwrap()
            ));
        }
        let mut text: Vec<char> = assignments.join(",").chars().collect();
        match rng.u8(..8) {
            0 => text.insert(
                rng.usize(..=text.len()),
                rng.choice(",.[]{}=\\ ".chars().collect::<Vec<_>>()).unwrap(),
            ),
            1 => text.truncate(rng.usize(..text.len())),
            _ => {}
        }
        (kind, text.into_iter().collect())
    };
    let flags = (0..rng.u8(1..=2)).map(|_| flag(&mut rng)).collect();
    Case {
        files: vec![b"m: {a: [1], b: {}}\nl: [{a: 1}, [3, {b: 4}]]\n".into()],
        flags,
        ..Case::default()
    }
}

fn agree(case: fn(u64) -> Case) {
    let cases: Vec<_> = (0..count()).map(case).collect();
    let (rendered, runs) = (check_all(&cases), cases.len() * HELMS.len());
    println!(
        "{} cases agree on {} Helms; Helm rendered {rendered} of {runs} and refused the rest",
        cases.len(),
        HELMS.len()
    );
    assert!(rendered * 3 > runs, "too few cases render to prove much");
}

#[test]
fn charts_get_the_values_that_helm_gives_them() {
    agree(chart_case);
}

#[test]
fn flags_are_read_as_helm_reads_them() {
    agree(flag_case);
}
