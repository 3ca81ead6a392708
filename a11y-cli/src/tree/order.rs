//! Reading order. Native toolkits list children in the order that they were added.

use a11y_display::Rect;

use super::Node;

/// Sorts siblings into lines from the top, each from the left. Those with no bounds go last.
pub fn sort_for_reading(nodes: &mut [Node]) {
    nodes.sort_by_key(|node| node.bounds.map_or((true, 0), |bounds| (false, bounds.y)));
    let mut rest = nodes;
    while let Some(first) = rest.first().and_then(|node| node.bounds) {
        let length =
            rest.iter().take_while(|node| node.bounds.is_some_and(|bounds| on_one_line(first, bounds))).count();
        let (line, below) = rest.split_at_mut(length.max(1));
        line.sort_by_key(|node| node.bounds.map(|bounds| bounds.x));
        rest = below;
    }
}

/// Whether the middle of the shorter one is level with the taller one.
pub(super) fn on_one_line(a: Rect, b: Rect) -> bool {
    let (short, tall) = if a.height <= b.height { (a, b) } else { (b, a) };
    (tall.y..tall.y.saturating_add(tall.height)).contains(&short.center().y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::testing::text;

    #[test]
    fn a_grid_listed_backwards_reads_row_by_row() {
        let mut nodes = [
            text("d").at(50, 30, 40, 24),
            text("hidden"),
            text("c").at(0, 34, 40, 16),
            text("b").at(50, 0, 40, 24),
            text("a").at(0, 4, 40, 16),
        ];
        sort_for_reading(&mut nodes);
        assert_eq!(nodes.map(|node| node.name), ["a", "b", "c", "d", "hidden"]);
    }
}
