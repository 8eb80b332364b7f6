//! Parses a plot, and converts coordinates to values by its axes' ticks.

use roxmltree::{Document, Node};

const ELEMENTS: [&str; 7] = ["svg", "title", "desc", "rect", "g", "path", "text"];
const MAX_BYTES: usize = 400_000;

pub struct ParsedPlot {
    pub texts: Vec<String>,
    pub caption: String,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    /// For x and y: each numeric tick's coordinate and value.
    ticks: [Vec<[f64; 2]>; 2],
    pub marks: Vec<Mark>,
}

pub struct Mark {
    pub fill: String,
    pub stroke: String,
    /// A line's vertices, or the centers of markers.
    pub points: Vec<[f64; 2]>,
}

impl ParsedPlot {
    /// Asserts that `svg` is small and well-formed, and has no active element or non-finite number.
    pub fn parse(svg: &str) -> Self {
        assert!(svg.len() < MAX_BYTES, "{} bytes", svg.len());
        let document = Document::parse(svg).unwrap();
        let elements = || document.descendants().filter(Node::is_element);
        for element in elements() {
            assert!(ELEMENTS.contains(&element.tag_name().name()), "{element:?}");
            let is_finite = |value: &str| !value.contains("NaN") && !value.contains("inf");
            assert!(
                element.attributes().all(|a| is_finite(a.value())),
                "{element:?}"
            );
        }
        let find_elements = |name| elements().filter(move |element| element.has_tag_name(name));
        assert!(
            !find_elements("title")
                .map(get_text)
                .collect::<String>()
                .is_empty()
        );
        Self {
            texts: find_elements("text").map(get_text).collect(),
            caption: find_elements("desc").map(get_text).collect(),
            panels: find_elements("svg").skip(1).map(Panel::parse).collect(),
        }
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.texts.iter().any(|line| line == text)
    }
}

impl Panel {
    fn parse(marks: Node<'_, '_>) -> Self {
        let ticks = |anchor: &str, axis: usize| {
            let labels = marks
                .prev_siblings()
                .filter(|n| n.attribute("text-anchor") == Some(anchor));
            let tick = |label: Node<'_, '_>| {
                let value = get_text(label).replace('−', "-").parse().ok()?;
                Some([
                    parse_points(label.prev_sibling_element()?).first()?[axis],
                    value,
                ])
            };
            labels.filter_map(tick).collect()
        };
        let mark = |path: Node<'_, '_>| Mark {
            fill: path.attribute("fill").unwrap_or_default().to_owned(),
            stroke: path.attribute("stroke").unwrap_or_default().to_owned(),
            points: parse_points(path),
        };
        Self {
            ticks: [ticks("middle", 0), ticks("end", 1)],
            marks: marks
                .children()
                .filter(Node::is_element)
                .map(mark)
                .collect(),
        }
    }

    /// Returns the value at a coordinate of a linear axis.
    pub fn to_value(&self, axis: usize, coordinate: f64) -> f64 {
        let ticks = &self.ticks[axis];
        let ([from, low], [to, high]) = (ticks[0], ticks[ticks.len() - 1]);
        low + (high - low) * (coordinate - from) / (to - from)
    }

    /// Returns the values of the marks that match `select`. Both axes must be linear.
    pub fn list_values(&self, select: impl Fn(&Mark) -> bool) -> Vec<[f64; 2]> {
        let points = self
            .marks
            .iter()
            .filter(|mark| select(mark))
            .flat_map(|mark| &mark.points);
        points
            .map(|&[x, y]| [self.to_value(0, x), self.to_value(1, y)])
            .collect()
    }
}

impl Mark {
    pub fn is_markers(&self) -> bool {
        !self.stroke.is_empty() && !self.is_line()
    }

    pub fn is_line(&self) -> bool {
        self.fill == "none"
    }
}

fn get_text(element: Node<'_, '_>) -> String {
    element.text().unwrap_or_default().trim().to_owned()
}

fn parse_points(path: Node<'_, '_>) -> Vec<[f64; 2]> {
    let steps = path
        .attribute("d")
        .unwrap_or_default()
        .split(['M', 'L'])
        .skip(1);
    let point = |step: &str| {
        let mut numbers = step.split([' ', 'm']).map(|number| number.parse().unwrap());
        [(); 2].map(|()| numbers.next().unwrap())
    };
    steps.map(point).collect()
}
