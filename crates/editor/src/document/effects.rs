//! Particle system presets, written as the component's fields in a scene file.

pub(crate) const FIRE: &str = r#"{"rate": 160, "prewarm": true, "lifetime": [0.5, 1], "shape": "disc", "shape_size": [0.6, 0.6, 0.6],
    "spread": 8, "speed": [0.5, 0.9], "outward_speed": -0.22, "gravity": [0, 1.4, 0], "noise": 1.8, "noise_size": 0.5, "noise_frequency": 1.5,
    "size": [0.26, 0.46], "size_over_life": [[0, 0.7], [0.2, 1], [1, 0.15]], "stretch": 0.12, "blend": "additive",
    "color_over_life": [[0, [2, 1, 0.25, 0]], [0.15, [2, 0.6, 0.08, 0.3]], [0.55, [1.6, 0.3, 0.03, 0.35]], [1, [0.8, 0.06, 0.01, 0]]]}"#;

pub(crate) const SMOKE: &str = r#"{"rate": 9, "prewarm": true, "lifetime": [5, 8], "spread": 10, "speed": [0.9, 1.3], "drag": 0.4,
    "wind": [0.7, 0.6, 0.2], "noise": 0.3, "noise_size": 2, "size": [0.4, 0.7], "size_over_life": [[0, 0.7], [0.25, 2], [1, 5]],
    "color_over_life": [[0, [0.2, 0.2, 0.2, 0]], [0.1, [0.3, 0.3, 0.3, 0.35]], [0.45, [0.6, 0.6, 0.6, 0.16]], [1, [0.8, 0.8, 0.8, 0]]]}"#;

pub(crate) const RAIN: &str = r#"{"rate": 4000, "prewarm": true, "lifetime": [1.4, 1.4], "shape": "box", "shape_size": [20, 1, 20],
    "direction": [0.1, -1, 0], "spread": 2, "speed": [8, 10], "collision": "die", "size": [0.01, 0.018], "stretch": 0.04,
    "color": [0.8, 0.85, 0.95, 0.45]}"#;

pub(crate) const SPARKS: &str = r#"{"rate": 250, "lifetime": [0.8, 2], "spread": 30, "speed": [2, 6], "gravity": [0, -9.81, 0], "drag": 0.3,
    "collision": "bounce", "size": [0.008, 0.02], "stretch": 0.05, "blend": "additive",
    "color_over_life": [[0, [14, 9, 4]], [0.3, [12, 4, 0.7]], [0.8, [8, 1, 0.08]], [1, [2, 0.1, 0, 0]]]}"#;

pub(crate) const ALL: [(&str, &str); 4] = [("Fire", FIRE), ("Smoke", SMOKE), ("Rain", RAIN), ("Sparks", SPARKS)];
