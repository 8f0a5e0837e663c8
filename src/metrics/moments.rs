//! Mean, spread and skew of a stream, without the cancellation and overflow of sums of powers.

/// Neumaier's compensated sum.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    total: f64,
    lost: f64,
}

impl Sum {
    pub fn of(values: impl IntoIterator<Item = f64>) -> f64 {
        let mut sum = Self::default();
        values.into_iter().for_each(|value| sum.add(value));
        sum.value()
    }

    fn add(&mut self, value: f64) {
        let total = self.total + value;
        let (large, small) = if self.total.abs() >= value.abs() { (self.total, value) } else { (value, self.total) };
        self.lost += (large - total) + small;
        self.total = total;
    }

    fn value(self) -> f64 {
        self.total + self.lost
    }
}

/// Values that [`Moments::of`] sums plainly. Few enough that the rounding stays under 1e-13.
pub const BLOCK: usize = 1024;
const LANES: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    pub count: f64,
    sum: Sum,
    /// The mean is `origin + offset`. Apart, they keep the digits of values that share a large common part.
    origin: f64,
    offset: f64,
    /// The unit of the two central sums below, so that cubes of very large or small values stay in range.
    unit: f64,
    squares: f64,
    cubes: f64,
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        let mut all = Self::default();
        values.chunks(BLOCK).for_each(|block| all.merge(&Self::of_block(block)));
        all
    }

    fn of_block(values: &[f64]) -> Self {
        let (count, origin) = (values.len() as f64, values[0]);
        let [total, shifted, distance] = sums(values, |value| [value, value - origin, (value - origin).abs()]);
        let (offset, unit) = (shifted / count, distance.max(f64::MIN_POSITIVE));
        let per_unit = unit.recip();
        let [squares, cubes] = sums(values, |value| {
            let deviation = (value - origin - offset) * per_unit;
            [deviation * deviation, deviation * deviation * deviation]
        });
        Self { count, sum: Sum { total, lost: 0.0 }, origin, offset, unit, squares, cubes }
    }

    /// Pébay's update of central moments (2008).
    pub fn merge(&mut self, other: &Self) {
        if self.count == 0.0 {
            *self = *other;
        } else {
            let gap = (other.origin - self.origin) + (other.offset - self.offset);
            let unit = self.unit.max(other.unit).max(gap.abs());
            let rescaled = |m: &Self| (m.count, m.squares * (m.unit / unit).powi(2), m.cubes * (m.unit / unit).powi(3));
            let ((a, a2, a3), (b, b2, b3)) = (rescaled(self), rescaled(other));
            let (n, d) = (a + b, gap / unit);
            self.squares = a2 + b2 + d * d * a * b / n;
            self.cubes = a3 + b3 + d.powi(3) * a * b * (a - b) / (n * n) + 3.0 * d * (a * b2 - b * a2) / n;
            self.offset += gap * (b / n);
            (self.count, self.unit) = (n, unit);
            self.sum.add(other.sum.total);
            self.sum.add(other.sum.lost);
        }
    }

    pub fn mean(&self) -> f64 {
        self.sum.value() / self.count
    }

    /// The root of the mean squared distance from the mean.
    pub fn spread(&self) -> f64 {
        (self.squares / self.count).sqrt() * self.unit
    }

    /// The sample standard deviation, which needs two values.
    pub fn deviation(&self) -> f64 {
        (self.squares / (self.count - 1.0)).sqrt() * self.unit
    }

    /// The third central moment over the cube of the sample standard deviation.
    pub fn skew(&self) -> f64 {
        if self.squares == 0.0 { 0.0 } else { self.cubes / self.count / (self.squares / (self.count - 1.0)).powf(1.5) }
    }
}

/// Sums in independent lanes, which the compiler may vectorise although float addition is not associative.
#[inline]
fn sums<const N: usize>(values: &[f64], terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
    let mut lanes = [[0.0; LANES]; N];
    let mut add = |group: &[f64]| {
        for (lane, &value) in group.iter().enumerate() {
            for (sum, term) in lanes.iter_mut().zip(terms(value)) {
                sum[lane] += term;
            }
        }
    };
    let (groups, rest) = values.as_chunks::<LANES>();
    groups.iter().for_each(|group| add(group));
    add(rest);
    lanes.map(|sum| sum.iter().sum())
}
