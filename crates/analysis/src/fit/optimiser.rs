//! The likeliest weights, by L-BFGS.

use argmin::{
    core::{CostFunction, Error, Executor, Gradient, State},
    solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS},
};
use rayon::prelude::*;
use slidescout_core::evidence::{Labelled, Values, Weights};
use std::cell::RefCell;

/// How far a weight is expected to lie from its prior, as a standard deviation.
const SPREAD: f32 = 1.5;
const MOST_STEPS: u64 = 120;

pub struct Objective<'a> {
    /// Each with how much it counts.
    pub cases: &'a [(&'a Labelled, f32)],
    pub prior: Weights,
    /// 0 for a weight that stays as it starts, and else 1.
    pub free: Values,
}

impl Objective<'_> {
    pub fn best_from(&self, start: Weights) -> Weights {
        let problem = Problem { objective: self, latest: RefCell::default() };
        let solver = LBFGS::new(MoreThuenteLineSearch::new(), 20).with_tolerance_cost(2e-3);
        let start_at: Vec<f32> = start.0.as_slice().into();
        let ended = solver.and_then(|solver| {
            Executor::new(problem, solver)
                .configure(|state| state.param(start_at).max_iters(MOST_STEPS))
                .run()
        });
        let best = ended.ok().and_then(|ended| ended.state.get_best_param().cloned());
        best.map_or(start, |best| Weights(Values::from_vec(best)))
    }

    fn at(&self, weights: Weights) -> (f32, Values) {
        let parts: Vec<_> =
            self.cases.par_iter().map(|(case, _)| case.log_likelihood(&weights)).collect();
        let off = (weights.0 - self.prior.0).component_mul(&self.free) / SPREAD;
        // Added in order, so that the threads change nothing.
        let (mut cost, mut slope) = (f64::from(off.norm_squared()) / 2.0, off / SPREAD);
        for ((likelihood, gradient), (_, share)) in parts.iter().zip(self.cases) {
            cost -= f64::from(likelihood * share);
            slope -= gradient * *share;
        }
        (cost as f32, slope.component_mul(&self.free))
    }
}

/// The solver asks for the cost and the gradient apart, and one pass gives both.
struct Problem<'a> {
    objective: &'a Objective<'a>,
    latest: RefCell<Option<(Values, (f32, Values))>>,
}

impl Problem<'_> {
    fn at(&self, weights: &[f32]) -> (f32, Values) {
        let (weights, mut latest) = (Values::from_column_slice(weights), self.latest.borrow_mut());
        latest.take_if(|(known, _)| *known != weights);
        latest.get_or_insert_with(|| (weights, self.objective.at(Weights(weights)))).1
    }
}

impl CostFunction for Problem<'_> {
    type Param = Vec<f32>;
    type Output = f32;

    fn cost(&self, weights: &Vec<f32>) -> Result<f32, Error> {
        Ok(self.at(weights).0)
    }
}

impl Gradient for Problem<'_> {
    type Param = Vec<f32>;
    type Gradient = Vec<f32>;

    fn gradient(&self, weights: &Vec<f32>) -> Result<Vec<f32>, Error> {
        Ok(self.at(weights).1.as_slice().into())
    }
}
