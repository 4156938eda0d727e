//! What is measured. A measurement is 0 where it does not apply.

macro_rules! features {
    ($($group:literal { $($feature:ident $name:literal $meaning:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Feature {
            $($($feature,)*)*
        }

        /// In the order of [`Feature`].
        pub const FEATURES: &[About] =
            &[$($(About { group: $group, name: $name, meaning: $meaning },)*)*];
    };
}

pub struct About {
    pub group: &'static str,
    pub name: &'static str,
    pub meaning: &'static str,
}

features! {
    "kind" {
        Hand "hand" "the thing is a hand, a cursor or a pencil",
        Arrow "arrow" "an arrow",
        Mover "mover" "something that only its motion gave away",
        Band "band" "a narrow band that keeps changing",
        LitEnds "lit_ends" "two things that glow in step",
        Swap "swap" "a stir on the line between two pieces of a board",
        Ink "ink" "a stroke that is being painted",
        Dots "dots" "a dotted path that never moves",
        Still "still" "a pointer that never moves",
    }
    "looks" {
        Looks "looks" "the detector's score for it",
        Sightings "sightings" "the log of its sightings, each counted by its score",
        OddSize "odd_size" "how far it is from a pointer's usual size",
    }
    "manner" {
        Travel "travel" "how far it goes or reaches",
        Drift "drift" "how long it keeps one speed",
        Stray "stray" "how much of it lies off its likeliest path",
        Repeats "repeats" "how plainly that path loops from one thing to another",
        Edge "edge" "how much of it is at the screen's edge",
    }
    "surroundings" {
        Prominence "prominence" "its share of all that changes",
        Stir "stir" "how much its places change while it is elsewhere",
        Twins "twins" "how many others like it never move either",
    }
    "drawing" {
        Slender "slender" "the log of a band's length over its width",
        Pattern "pattern" "how regular a band, a board or a row of dots is",
        Level "level" "the path is level and centred, as captions and bars are",
    }
    "reading" {
        Curve "curve" "the drag is read as a curve",
        Flaws "flaws" "its leaps, hairpins and ends at the screen's edge",
        LitRoute "lit_route" "it is read as a path drawn under the pointer",
        Explained "explained" "the log of the share of the sightings that it explains",
        Looped "looped" "how well its timing fits one loop",
        Suits "suits" "how clearly it runs from one thing to another",
        Press "press" "the hint is read as a tap",
        InTurn "in_turn" "as taps at both ends of the pointer's path",
        Glimpse "glimpse" "as a drag that was caught at one place",
        Absent "absent" "for a tap: the share of frames without the pointer",
        Sway "sway" "for a tap or a glimpse: how far the pointer moves, in its own sizes",
        Jab "jab" "for a tap: how nearly it moves along its finger",
    }
    "direction" {
        Forward "forward" "the log odds that the frames give for the stroke's direction",
        Upward "upward" "the stroke goes up the screen",
        Detail "detail" "its start has more detail than its end",
    }
    "ends" {
        Onward "onward" "how far an end lies past the last sighting",
        Behind "behind" "how far it lies before it",
        Aside "aside" "how far the thing at an end lies off the path",
        FromThing "from_thing" "the stroke starts on a thing",
        ToThing "to_thing" "it ends on one",
        Salience "salience" "the log of how much those things stand out",
        Lit "lit" "they are lit",
    }
    "variants" {
        Beside "beside" "the whole stroke is moved off the fingertip's path",
        Lifted "lifted" "it ends lower, for a piece that rides above the finger",
        WayOnly "way_only" "it keeps only the hint's direction",
        Elsewhere "elsewhere" "it starts where the hint does not, or joins two of the paper's widgets",
    }
    "score" {
        ScoreBias "score_bias" "added to the log odds of a gesture, to give its score",
        ScoreSlope "score_slope" "multiplies them",
    }
}
