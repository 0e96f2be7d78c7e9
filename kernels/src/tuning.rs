//! Picks the fastest of a kernel's tile shapes by timing them, once for each device.

use std::any::type_name;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use striate::{Device, DeviceKind, Element, Error, Output, Result, ViewMut};

/// How many times each shape is timed. The least counts.
const TRIALS: usize = 3;

/// Some tile shapes that give the same result, and which of them is the fastest on each device.
///
/// ```
/// use striate::prelude::*;
/// use striate_kernels::tuning::Tuner;
///
/// #[kernel(items = ITEMS)]
/// fn double<const ITEMS: usize>(x: &mut f32) {
///     *x *= 2.0;
/// }
///
/// static ITEMS: Tuner<usize> = Tuner::new(&[1, 4]);
///
/// let device = Device::best()?;
/// let mut x = device.upload(&[1.5; 1000])?;
/// ITEMS.run(&device, &mut x, |items, x| match items {
///     1 => double::launch::<1>(&device, x),
///     _ => double::launch::<4>(&device, x),
/// })?;
/// assert_eq!(x.to_vec()?, [3.0; 1000]);
/// # striate::Result::<()>::Ok(())
/// ```
#[derive(Debug)]
pub struct Tuner<S: 'static> {
    shapes: &'static [S],
    picks: Mutex<Vec<(TuningKey, S)>>,
}

/// What a pick holds for.
#[derive(Debug, PartialEq)]
struct TuningKey {
    spec: String,
    name: String,
    /// The type of the launch, which tells the instances of a generic function apart. They share its statics.
    launch: &'static str,
}

impl<S: Copy> Tuner<S> {
    /// A tuner that has timed nothing yet. Keep it in a `static`.
    pub const fn new(shapes: &'static [S]) -> Self {
        Self { shapes, picks: Mutex::new(Vec::new()) }
    }

    /// Calls `launch` with the shape that is the fastest on this device, and gives that shape.
    ///
    /// The first call for a device waits for it, and tries each shape on copies of `out`. So `launch` must write nothing else,
    /// and that call's work should be typical. A shape is passed over if the device does not support it, or if it leaves other
    /// bits than the first shape that ran. The elements must be numbers, or arrays or structs of them with no padding.
    ///
    /// On `checked`, and on a GPU in a browser, nothing is timed and the first shape is used.
    pub fn run<T: Element, F: FnMut(S, &mut ViewMut<'_, T>) -> Result<()>>(
        &self,
        device: &Device,
        out: &mut (impl Output<T> + ?Sized),
        mut launch: F,
    ) -> Result<S> {
        let key =
            TuningKey { spec: device.spec().into(), name: device.name().into(), launch: type_name::<F>() };
        let known = self.picks().iter().find(|(known, _)| *known == key).map(|&(_, shape)| shape);
        let mut out = out.view_mut();
        let shape = match known {
            Some(shape) => shape,
            None => {
                let shape = self.race(device, &out, &mut launch)?;
                self.picks().push((key, shape));
                shape
            }
        };
        launch(shape, &mut out).map(|()| shape)
    }

    fn picks(&self) -> MutexGuard<'_, Vec<(TuningKey, S)>> {
        self.picks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn race<T: Element>(
        &self,
        device: &Device,
        out: &ViewMut<'_, T>,
        launch: &mut dyn FnMut(S, &mut ViewMut<'_, T>) -> Result<()>,
    ) -> Result<S> {
        let mut refusal = Error::invalid_argument("a `Tuner` needs at least one shape");
        if device.kind() == DeviceKind::Checked || device.require_blocking("").is_err() {
            return self.shapes.first().copied().ok_or(refusal);
        }
        let mut copy = device.allocate(out.len())?;
        let mut expected = None;
        let mut fastest: Option<(Duration, S)> = None;
        for &shape in self.shapes {
            let trial = |least: Duration, _| {
                copy.copy_from(out)?;
                device.time(|| launch(shape, &mut copy.view_mut())).map(|took| took.min(least))
            };
            let took = match (0..TRIALS).try_fold(Duration::MAX, trial) {
                Err(unsupported @ Error::Unsupported { .. }) => {
                    refusal = unsupported;
                    continue;
                }
                outcome => outcome?,
            };
            let bytes = copy.cast::<u8>()?.to_vec()?;
            let agrees = *expected.get_or_insert_with(|| bytes.clone()) == bytes;
            if agrees && fastest.is_none_or(|(least, _)| took < least) {
                fastest = Some((took, shape));
            }
        }
        fastest.map(|(_, shape)| shape).ok_or(refusal)
    }
}
