use crate::*;

fn walker(defaults: &str, step: &str) -> String {
    format!(
        "local Walk = {{ {defaults} }}
        function Walk:start() self.starts = (self.starts or 0) + 1 end
        function Walk:on_reload() self.reloads = (self.reloads or 0) + 1 end
        function Walk:update() self.steps += 1 self.object.position += vector.create({step}, 0, 0) end
        return Walk"
    )
}

#[test]
fn a_saved_script_runs_on_with_its_fields() {
    let mut stage = Stage::new();
    stage.write("walk.luau", walker("steps = 0, pace = 1", "self.pace"));
    let set = json!({"id": "set", "components": {"script": {"file": "walk.luau", "fields": {"pace": 1}}}});
    stage.load(json!([scripted("plain", "walk.luau"), set])).unwrap();
    stage.run(3).unwrap();
    stage.save("walk.luau", &walker("steps = 100, pace = 2, boost = 10", "self.pace * self.boost")).unwrap();
    stage.run(1).unwrap();
    assert_eq!(
        [stage.position("plain").x, stage.position("set").x],
        [23.0, 13.0],
        "only an untouched default follows the file"
    );
    assert_eq!(["steps", "starts", "reloads"].map(|name| stage.field("plain", name)), [4.into(), 1.into(), 1.into()]);
}

#[test]
fn a_broken_save_keeps_the_last_good_version() {
    let mut stage = Stage::of(&walker("steps = 0", "1"));
    stage.run(1).unwrap();
    assert_fails_at(stage.save("main.luau", "local a = 1\nlocal = 2"), "main.luau", 2, "Expected");
    stage.run(1).unwrap();
    assert_fails_at(stage.save("main.luau", "\n\nerror('oops')"), "main.luau", 3, "oops");
    assert_fails_at(stage.run(1), "main.luau", 3, "oops");
    stage.run(1).unwrap();
    assert_eq!(stage.position("main").x, 4.0);
    stage.save("main.luau", &walker("steps = 0", "10")).unwrap();
    stage.run(1).unwrap();
    assert_eq!(stage.position("main").x, 14.0);
}

#[test]
fn a_saved_module_reaches_its_users_and_leaves_the_others_their_state() {
    let mut stage = Stage::new();
    stage.write("base.luau", "return 1");
    stage.write("pace.luau", "return require('./base') * 2");
    stage.write("late.luau", "return 0");
    stage.write("tally.luau", "local count = 0 return function() count += 1 return count end");
    stage.write(
        "main.luau",
        "local pace, tally = require('./pace'), require('./tally')
        return { update = function(self) self.object.position = vector.create(pace, tally(), require('./late')) end }",
    );
    stage.load(json!([scripted("main", "main.luau")])).unwrap();
    stage.run(2).unwrap();
    stage.save("base.luau", "return 5").unwrap();
    stage.save("late.luau", "return 7").unwrap();
    stage.run(1).unwrap();
    assert_eq!(stage.position("main"), Vec3::new(10.0, 3.0, 7.0));
    assert_fails_at(stage.save("base.luau", "return nil"), "pace.luau", 1, "arithmetic");
    stage.run(1).unwrap_err();
    assert_eq!(stage.position("main"), Vec3::new(10.0, 4.0, 7.0));
}

#[test]
fn a_stopped_script_goes_on_once_it_is_mended() {
    for broken in [starting("error('early')"), "return { update = function() while true do end end }".into()] {
        let mut stage = Stage::of(&broken);
        stage.world.script_limits().steps = 1000;
        stage.run(2).unwrap_err();
        stage.save("main.luau", &walker("steps = 0", "1")).unwrap();
        stage.run(2).unwrap();
        assert_eq!(stage.position("main").x, 2.0);
        assert_eq!(
            stage.field("main", "starts") == 1.into(),
            broken.contains("early"),
            "only a failed start runs again"
        );
    }
}
