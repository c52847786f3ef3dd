//! The random choices of one case, which its seed fixes.

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn chance(&mut self, percent: u64) -> bool {
        self.0.u64(..100) < percent
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.u64(..bound as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Picks an option as often as its weight says.
    pub fn weighted<T: Clone>(&mut self, options: &[(usize, T)]) -> T {
        let tickets: Vec<_> = options
            .iter()
            .flat_map(|(weight, option)| std::iter::repeat_n(option, *weight))
            .collect();
        self.pick(&tickets).clone()
    }
}
