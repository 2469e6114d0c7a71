//! Tables as LaTeX that compiles whatever their text holds.

use std::fmt::Write;

use super::PackInput;
use super::table::{Cell, Table, one_line};

/// A table with more lines than this may run over pages.
const FLOAT_LINES: usize = 42;
/// Of the page in `overview`, in characters of the tables' font.
const PAGE_WIDTH: usize = 112;
/// A table up to this wide is set smaller, and not wrapped or split.
const WIDEST: usize = 128;
/// The space between two columns, in characters.
const GAP: usize = 2;
const NARROWEST_TEXT: usize = 16;
/// A cell cannot run over pages. The Markdown and the CSV have the rest.
const LONGEST_CELL: usize = 700;
const LONGEST_WORD: usize = 15;
const LAST_RESORT_BREAK: &str = "\\nolinebreak[3]{}";
/// Its pairs would fill pages.
const NOT_IN_OVERVIEW: &str = "significance";

/// Prints a character by its code where the engine and font can, and else prints the code.
const FALLBACK: &str = r##"\providecommand{\unicodechar}[1]{\ifdefined\Uchar\iffontchar\font"#1 \symbol{"#1}\else{[U+#1]}\fi\else{[U+#1]}\fi}"##;

pub(super) fn overview(input: &PackInput, tables: &[Table]) -> String {
    let tables = tables.iter().filter(|table| table.name != NOT_IN_OVERVIEW);
    let inputs: String = tables
        .map(|it| format!("\\input{{tables/{}}}\n", it.name))
        .collect();
    format!(
        "\\documentclass[a4paper]{{article}}\n\\usepackage[margin=18mm]{{geometry}}\n\
         \\usepackage{{array,booktabs,graphicx,longtable}}\n{FALLBACK}\n\
         % Here the tables stay in their order, and do not float.\n\
         \\makeatletter\n\\renewenvironment{{table}}[1][]\
         {{\\par\\medskip\\noindent\\begin{{minipage}}{{\\linewidth}}\\def\\@captype{{table}}}}\
         {{\\end{{minipage}}\\par\\bigskip}}\n\\makeatother\n\
         \\setlength{{\\LTcapwidth}}{{\\textwidth}}\n\
         \\begin{{document}}\n\\section*{{{}}}\nSignature: {}\n\n{inputs}\\end{{document}}\n",
        escaped(input.title),
        escaped(input.signature),
    )
}

/// One that is too wide is split into several, each with the first column and the team's.
pub(super) fn table(table: &Table, decimals: u8) -> String {
    let columns = (0..table.columns.len()).map(|at| Column::new(table, at, decimals));
    let columns: Vec<_> = columns.collect();
    let team = table.columns.iter().position(|title| title == "Team");
    let (repeated, others) = columns.split_at(team.unwrap_or(0) + 1);
    let mut parts = vec![Vec::from_iter(repeated)];
    for column in others {
        let last = parts.len() - 1;
        let used: usize = parts[last].iter().map(|it| it.least_width()).sum();
        if used + column.least_width() > WIDEST {
            parts.push(repeated.iter().chain([column]).collect());
        } else {
            parts[last].push(column);
        }
    }
    let parts = parts.iter().enumerate();
    let text: String = parts
        .map(|(number, columns)| part(table, columns, number))
        .collect();
    let fallback = if text.contains("\\unicodechar") {
        FALLBACK
    } else {
        ""
    };
    format!("% Needs \\usepackage{{array,booktabs,graphicx,longtable}}\n{fallback}\n{text}")
}

struct Column {
    heading: String,
    cells: Vec<String>,
    lengths: Vec<usize>,
    width: usize,
    is_text: bool,
}

impl Column {
    fn new(table: &Table, at: usize, decimals: u8) -> Self {
        let is_text = table.is_text(at);
        let lengths = table
            .cells(at)
            .map(|cell| printed_length(&cell.text(decimals)));
        let lengths: Vec<_> = lengths.collect();
        let widest = lengths.iter().copied().max().unwrap_or(0);
        let title = &table.columns[at];
        let is_turned = !is_text && table.is_grid;
        let cell = |cell: &Cell| match cell {
            Cell::Best(_) => format!("\\textbf{{{}}}", cell.text(decimals)),
            Cell::Text(text) => escaped(text),
            _ => cell.text(decimals).replace('–', "--").replace('<', "$<$"),
        };
        Self {
            heading: match is_turned {
                true => format!("\\rotatebox{{90}}{{{}}}", escaped(&shortened(title, 30))),
                false => escaped(title),
            },
            cells: table.cells(at).map(cell).collect(),
            lengths,
            width: if is_turned {
                widest
            } else {
                widest.max(printed_length(title))
            },
            is_text,
        }
    }

    fn wraps(&self) -> bool {
        self.is_text && self.width > NARROWEST_TEXT
    }

    fn least_width(&self) -> usize {
        GAP + if self.wraps() {
            NARROWEST_TEXT
        } else {
            self.width
        }
    }
}

/// Columns of text share out the room that is left, by how much more each could use.
fn widths(columns: &[&Column]) -> Vec<usize> {
    let least: usize = columns.iter().map(|it| it.least_width()).sum();
    let wish = |it: &Column| (it.width + GAP - it.least_width()).min(PAGE_WIDTH);
    let wished: usize = columns.iter().map(|it| wish(it)).sum();
    let room = match least + wished <= WIDEST {
        true => wished,
        false => PAGE_WIDTH.saturating_sub(least),
    };
    let width = |it: &&Column| it.least_width() - GAP + wish(it) * room / wished.max(1);
    columns.iter().map(width).collect()
}

fn part(table: &Table, columns: &[&Column], number: usize) -> String {
    let widths = widths(columns);
    let sized = columns.iter().zip(&widths);
    let layout = sized.clone().map(|(column, &width)| match column.is_text {
        true if width < column.width => format!(
            ">{{\\raggedright\\arraybackslash}}p{{{:.3}\\linewidth}}",
            width as f64 / PAGE_WIDTH as f64
        ),
        true => "l".to_owned(),
        false => "r".to_owned(),
    });
    let layout: String = layout.collect();
    let line = |cells: Vec<&str>| {
        let cells = cells.iter().zip(sized.clone());
        let cells = cells.map(|(cell, (column, &width))| match width < column.width {
            true => cell.to_string(),
            false => cell.replace(LAST_RESORT_BREAK, ""),
        });
        cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let headings = line(columns.iter().map(|it| it.heading.as_str()).collect());
    let head = format!("\\toprule\n{headings}\\midrule\n");
    let (mut body, mut lines) = (String::new(), 0);
    for row in 0..table.rows.len() + table.footer.len() {
        if row == table.rows.len() {
            body += "\\midrule\n";
        }
        body += &line(columns.iter().map(|it| it.cells[row].as_str()).collect());
        let heights = sized
            .clone()
            .map(|(it, &width)| it.lengths[row].div_ceil(width.max(1)));
        lines += heights.max().unwrap_or(1);
    }
    let caption = match number {
        0 => format!(
            "\\caption{{{}}}\\label{{tab:{}}}",
            escaped(&table.caption),
            table.name
        ),
        _ => "\\caption{The previous table, continued.}".to_owned(),
    };
    let width: usize = widths.iter().map(|width| width + GAP).sum();
    if lines > FLOAT_LINES {
        let (size, gap) = match width > PAGE_WIDTH {
            true => ("scriptsize", 2.3),
            false => ("footnotesize", 3.5),
        };
        return format!(
            "{{\\{size}\\setlength{{\\tabcolsep}}{{{gap}pt}}\n\\begin{{longtable}}{{{layout}}}\n\
             {caption} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n{body}\\bottomrule\n\
             \\end{{longtable}}}}\n"
        );
    }
    format!(
        "\\begin{{table}}[htbp]\n\\centering\n{caption}\n\\medskip\n\
         \\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n\
         \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
         \\begin{{tabular}}{{{layout}}}\n{head}{body}\\bottomrule\n\\end{{tabular}}}}\n\\end{{table}}\n"
    )
}

/// Capitals are wide, and a character that is printed as its code is wider.
fn printed_length(text: &str) -> usize {
    let halves = text.chars().take(LONGEST_CELL).map(|c| match c {
        'A'..='Z' => 3,
        _ if c.is_ascii() || command(c).is_some() || is_native(c) => 2,
        _ => 20,
    });
    halves.sum::<usize>().div_ceil(2)
}

fn shortened(text: &str, length: usize) -> String {
    let mut used = 0;
    let fits = |c: &char| {
        used += printed_length(c.encode_utf8(&mut [0; 4])).max(2) / 2;
        used <= length
    };
    let kept: String = text.chars().take_while(fits).collect();
    if kept.len() < text.len() {
        kept + "…"
    } else {
        kept
    }
}

fn escaped(text: &str) -> String {
    let (mut latex, mut word, mut previous) = (String::new(), 0, ' ');
    for c in shortened(&one_line(text), LONGEST_CELL).chars() {
        word = if " -".contains(c) { 0 } else { word + 1 };
        if word > LONGEST_WORD || "_/".contains(previous) {
            latex += LAST_RESORT_BREAK;
            word = 0;
        }
        // These would join into dashes and quotation marks.
        if c == previous && "-',".contains(c) {
            latex += "{}";
        }
        previous = c;
        let _ = match (c, command(c)) {
            (_, Some(command)) => write!(latex, "{{{command}}}"),
            ('#' | '$' | '%' | '&' | '_' | '{' | '}', _) => write!(latex, "\\{c}"),
            // The end of the line before would take these for its own.
            ('[' | ']' | '*' | '(', _) if latex.is_empty() => write!(latex, "{{{c}}}"),
            _ if c.is_ascii() || is_native(c) => write!(latex, "{c}"),
            _ => write!(
                latex,
                "\\unicodechar{{{:04X}}}\\allowbreak{{}}",
                u32::from(c)
            ),
        };
    }
    latex
}

/// Whether every engine reads it and LaTeX's default font has it.
fn is_native(c: char) -> bool {
    let is_latin = matches!(c, 'À'..='ž' | 'Ș'..='ț') && !"ĦħĸĿŀŉŦŧ".contains(c);
    is_latin || "–—‘’“”…¡¿§¶©®°±µ·£€".contains(c)
}

fn command(c: char) -> Option<String> {
    const GREEK: &str = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa \
        λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta \
        ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ≤leq ≥geq ≠neq →rightarrow";
    const PLAIN: &str =
        "\\textbackslash ^textasciicircum ~textasciitilde <textless >textgreater |textbar";
    const CORK: &str = "\"textquotedbl `textquoteleft «guillemotleft »guillemotright ðdh ÐDH þth \
        ÞTH đdj ĐDJ ŋng ŊNG";
    const OGONEKS: &str = "ąa ĄA ęe ĘE įi ĮI ųu ŲU";
    if c.is_ascii_alphanumeric() {
        return None;
    }
    let find = |list: &'static str| list.split(' ').find_map(|entry| entry.strip_prefix(c));
    (find(GREEK).map(|name| format!("\\ensuremath{{\\{name}}}")))
        .or_else(|| find(PLAIN).map(|name| format!("\\{name}")))
        .or_else(|| find(CORK).map(|name| format!("\\UseTextSymbol{{T1}}{{\\{name}}}")))
        .or_else(|| find(OGONEKS).map(|base| format!("\\UseTextAccent{{T1}}{{\\k}}{{{base}}}")))
}
