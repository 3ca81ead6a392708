//! Names, chords and geometry, which need no display.

use a11y_display::{Chord, DisplayName, Key, Point, Rect, Size};

#[test]
fn spellings_of_a_chord_agree() {
    let rows: &[&[&str]] = &[
        &["ctrl+s", "Control+S", "CTRL + s", "ControlOrMeta+KeyS", "Control_L+s"],
        &["Enter", "enter", "Return", "RETURN", "\n"],
        &["PageDown", "Page_Down", "PgDn", "Next", "page down"],
        &["ArrowLeft", "Left"],
        &["ctrl++", "ctrl+plus", "ctrl + +"],
        &["+", "plus"],
        &["-", "Minus"],
        &["_", "underscore"],
        &["Space", " ", "space"],
        &["super+1", "cmd+Digit1", "Meta+1", "win+1"],
        &["ctrl+alt+shift", "Shift+Alt_L+ControlLeft"],
        &["F5", "f5"],
        &["F11"],
        &["S"],
        &["É", "Eacute", "U00C9"],
        &["é", "eacute", "EACUTE"],
        &["ж", "Cyrillic_zhe"],
        &["[", "BracketLeft"],
        &["KP_1", "Numpad1"],
        &["XF86AudioPlay", "xf86audioplay"],
    ];
    for row in rows {
        for spelling in *row {
            let chord: Chord = spelling.parse().unwrap();
            assert_eq!(chord.to_string(), row[0], "{spelling:?}");
            assert_eq!(serde_json::to_value(&chord).unwrap(), row[0]);
        }
    }
    let chord: Chord = "Control+S".parse().unwrap();
    assert!(chord.modifiers().ctrl && !chord.modifiers().shift);
    assert_eq!(chord.key(), Some(Key::Char('s')));
}

#[test]
fn bad_chords_are_named() {
    for (text, named) in
        [("ctrl+entr", "entr"), ("crtl+s", "crtl"), ("a+b", "a+b"), ("ctrl+", "ctrl+"), ("", ""), ("F36", "F36")]
    {
        let message = text.parse::<Chord>().unwrap_err().to_string();
        assert!(message.starts_with(&format!("{named:?} is not")), "{message}");
    }
}

#[test]
fn any_chord_that_parses_prints_as_itself() {
    let pieces =
        ["ctrl", "Shift", "+", "+", "+", " ", "_", "é", "İ", "ẞ", "A", "F", "1", "Key", "Up", "\u{a0}", "\t", "好"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..random.usize(1..5)).map(|_| random.choice(pieces).unwrap()).collect();
        if let Ok(chord) = text.parse::<Chord>() {
            assert_eq!(chord.to_string().parse::<Chord>().unwrap(), chord, "{text:?}");
        }
    }
}

#[test]
fn display_names_are_canonical() {
    for spelling in [":99", ":99.0", "unix:99", " :099 "] {
        assert_eq!(spelling.parse::<DisplayName>().unwrap(), DisplayName::local(99));
    }
    assert_eq!("localhost:10.1".parse::<DisplayName>().unwrap().to_string(), "localhost:10.1");
    for bad in ["", "99", ":", ":x", ":-1", ":1.", "../up:1"] {
        assert!(bad.parse::<DisplayName>().is_err(), "{bad}");
    }
}

#[test]
fn geometry_parses() {
    assert_eq!(" 120, -48".parse::<Point>().unwrap().to_string(), "120,-48");
    assert_eq!("1280 X 800".parse::<Size>().unwrap().to_string(), "1280x800");
    assert_eq!("1, 2,3 ,4".parse::<Rect>().unwrap().to_string(), "1,2,3,4");
    assert!("1,2,3".parse::<Point>().is_err() && "-1x2".parse::<Size>().is_err());
}

#[test]
fn subtraction_leaves_each_uncovered_point_exactly_once() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut number = || match random.u8(..12) {
        0 => random.choice([i32::MIN, i32::MAX]).unwrap(),
        _ => random.i32(-2..10),
    };
    for _ in 0..1000 {
        let [whole, covers @ ..] = [(); 4].map(|()| Rect::new(number(), number(), number(), number()));
        let pieces = whole.subtract(&covers);
        assert!(pieces.iter().all(|piece| piece.contains(piece.center())), "{whole} - {covers:?}");
        for point in (0..400).map(|n| Point::new(n % 20 - 2, n / 20 - 2)) {
            let left = whole.contains(point) && !covers.iter().any(|cover| cover.contains(point));
            let count = pieces.iter().filter(|piece| piece.contains(point)).count();
            assert_eq!(count, usize::from(left), "{whole} - {covers:?} at {point}");
        }
    }
}
