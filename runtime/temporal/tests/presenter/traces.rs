//! Whole load traces, with samples that come late, never, or out of order.

use rgraph_temporal::{GpuSample, Presenter, ScaleDecision};

use crate::{BUDGET, request, run};

/// The share of a frame's cost at full scale that doesn't follow the scene's area.
const FIXED_SHARE: f64 = 0.15;

/// By how many frames a frame's sample is late, if it comes at all.
type Delivery = fn(u64) -> Option<u64>;

const DELIVERIES: [(&str, Delivery); 4] = [
    ("prompt", |_| Some(2)),
    ("late", |_| Some(12)),
    ("lost", |frame| (chance(frame) > 0.4).then_some(2)),
    ("out of order", |frame| Some(2 + (chance(frame) * 5.0) as u64)),
];

/// From 0 to 1.
fn chance(seed: u64) -> f64 {
    fastrand::Rng::with_seed(seed).f64()
}

#[derive(Debug)]
struct Step {
    percent: u32,
    decision: ScaleDecision,
    gpu_ms: f64,
    /// Whether a sample over budget has just arrived, newer than all before it.
    warned: bool,
}

/// `load` gives each frame's cost at full scale, in budgets.
fn simulate(frames: u64, delivery: Delivery, load: impl Fn(u64) -> f64) -> Vec<Step> {
    let (mut presenter, mut newest) = (Presenter::default(), 0);
    let mut on_the_way: Vec<(u64, GpuSample)> = Vec::new();
    let step = |frame| {
        let due = on_the_way.extract_if(.., |(due, _)| *due == frame);
        let arrived: Vec<GpuSample> = due.map(|(_, sample)| sample).collect();
        let warned = arrived.iter().any(|sample| sample.frame > newest && sample.gpu_ms > BUDGET);
        newest = arrived.iter().map(|sample| sample.frame).fold(newest, u64::max);
        let latched = run(&mut presenter, request(&arrived));
        let (state, status) = (latched.state(), latched.controller());
        assert_eq!(
            (state.generation, state.allocated_extent, status.active),
            (0, [1920, 1080], true)
        );
        let area =
            f64::from(state.internal_extent[0] * state.internal_extent[1]) / (1920.0 * 1080.0);
        let gpu_ms = BUDGET * load(frame) * (FIXED_SHARE + (1.0 - FIXED_SHARE) * area);
        on_the_way.extend(delivery(frame).map(|delay| (frame + delay, state.sample(gpu_ms))));
        Step { percent: status.percent, decision: status.decision, gpu_ms, warned }
    };
    (0..frames).map(step).collect()
}

/// How often the scale turns from falling to rising, or back.
fn reversals(steps: &[Step]) -> usize {
    let changes = steps.windows(2).map(|pair| pair[1].percent.cmp(&pair[0].percent));
    let changes: Vec<_> = changes.filter(|change| change.is_ne()).collect();
    changes.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

fn share_within_budget(steps: &[Step]) -> f64 {
    steps.iter().filter(|step| step.gpu_ms <= BUDGET).count() as f64 / steps.len() as f64
}

fn assert_drops_on_the_first_warning(name: &str, steps: &[Step]) {
    let first = steps.iter().position(|step| step.warned).unwrap();
    assert!(steps[..first].iter().all(|step| step.percent == 100), "{name}");
    assert_eq!(steps[first].decision, ScaleDecision::Drop, "{name}");
}

#[test]
fn a_step_drops_at_once_settles_in_the_band_and_recovers() {
    for (name, delivery) in DELIVERIES {
        for heavy in [1.02, 1.2, 1.5, 2.0, 2.6] {
            let load = |frame| if (100..1000).contains(&frame) { heavy } else { 0.6 };
            let steps = simulate(3000, delivery, load);
            assert_drops_on_the_first_warning(name, &steps);
            let settled = &steps[300..1000];
            assert!(
                settled.iter().all(|step| step.percent == settled[0].percent),
                "{name} {heavy}"
            );
            let share = settled[0].gpu_ms / BUDGET;
            assert!((0.85..=1.0).contains(&share), "{name} {heavy}: {share}");
            assert_eq!((reversals(&steps), steps[2999].percent), (1, 100), "{name} {heavy}");
        }
    }
}

#[test]
fn a_ramp_is_followed_down_and_up_with_one_turn() {
    for (name, delivery) in DELIVERIES {
        let load = |frame: u64| (2.2 - frame.abs_diff(1500) as f64 / 1000.0).max(0.7);
        let steps = simulate(4000, delivery, load);
        assert_drops_on_the_first_warning(name, &steps);
        assert_eq!((reversals(&steps), steps[3999].percent), (1, 100), "{name}");
        assert!(steps.iter().all(|step| step.gpu_ms < 1.02 * BUDGET), "{name}");
        assert!(share_within_budget(&steps) > 0.95, "{name}");
    }
}

#[test]
fn a_spike_costs_one_drop_however_many_samples_tell_of_it() {
    for (name, delivery) in DELIVERIES {
        // It is over before its first sample can have come.
        let length = if name == "late" { 12 } else { 2 };
        let start = (100..).find(|&frame| delivery(frame).is_some_and(|delay| delay == length));
        let spike = start.map(|start| start..start + length).unwrap();
        let steps = simulate(500, delivery, |frame| if spike.contains(&frame) { 9.0 } else { 0.7 });
        assert_drops_on_the_first_warning(name, &steps);
        assert_eq!(steps.iter().map(|step| step.percent).min(), Some(95), "{name}");
        assert_eq!((reversals(&steps), steps[499].percent), (1, 100), "{name}");
    }
}

#[test]
fn noise_does_not_make_it_hunt() {
    for (name, delivery) in DELIVERIES {
        for noise in [0.03, 0.1, 0.2] {
            let load = |frame| match frame {
                ..3000 => 1.6 * (1.0 + noise * (2.0 * chance(frame + 9999) - 1.0)),
                _ => 0.5,
            };
            let steps = simulate(5000, delivery, load);
            let settled = &steps[400..3000];
            let scales = || settled.iter().map(|step| step.percent);
            let spread = scales().max().unwrap() - scales().min().unwrap();
            assert!(spread <= 4 && reversals(settled) <= 4, "{name} {noise}: {spread} points");
            assert!(share_within_budget(settled) > 0.99, "{name} {noise}");
            assert_eq!(steps[4999].percent, 100, "{name} {noise}");
        }
    }
}

#[test]
fn a_load_that_no_scale_can_carry_rests_at_the_least() {
    let steps = simulate(100, |_| Some(2), |_| 9.0);
    assert!(steps[30..].iter().all(|it| (it.percent, it.decision) == (50, ScaleDecision::Hold)));
}
