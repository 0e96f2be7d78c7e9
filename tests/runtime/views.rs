//! Views at every offset, and the transfers on them.

use std::fmt::Debug;
use striate::half::f16;
use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed {
    wide: u32,
    half: u16,
    bytes: [u8; 2],
}

#[kernel]
fn assign<T: Element>(from: &T, to: &mut T) {
    *to = *from;
}

#[kernel]
fn reverse<T: Element>(t: Thread, from: &[T], to: &mut [T]) {
    to[t.index()] = from[from.len() - 1 - t.index()];
}

/// Every operation on views of many starts and lengths changes what it should, and nothing beside it.
fn views_of<T: Element + Debug + PartialEq>(features: &[&str], element: impl Fn(usize) -> T) {
    under_all_limits(features, |device| {
        let (before, source): (Vec<T>, Vec<T>) =
            (0..300).map(|i| (element(i), element(1000 + 7 * i))).unzip();
        let resident = device.upload(&source)?;
        let starts = (0..5).chain([63, 64, 255, 257]);
        for (start, len) in starts.flat_map(|start| [0, 1, 2, 3, 4, 7, 40].map(|len| (start, len))) {
            let range = start..start + len;
            let elsewhere = len % 5..len % 5 + len;
            let from = resident.slice(elsewhere.clone())?;
            let wanted = &source[elsewhere];
            let check = |what: &str,
                         inside: &[T],
                         change: &dyn Fn(&mut ViewMut<T>) -> striate::Result<()>|
             -> Outcome {
                let mut buffer = device.upload(&before)?;
                change(&mut buffer.slice_mut(range.clone())?)?;
                assert_eq!(
                    buffer.to_vec()?,
                    [&before[..start], inside, &before[range.end..]].concat(),
                    "{what} at {range:?}"
                );
                assert_eq!(buffer.slice(range.clone())?.to_vec()?, inside);
                Ok(())
            };
            check("an upload", wanted, &|view| view.copy_from(wanted))?;
            check("a copy", wanted, &|view| view.copy_from(&from))?;
            check("a fill", &vec![source[9]; len], &|view| view.fill(source[9]))?;
            check("items", wanted, &|view| assign::launch(device, &from, view))?;
            let reversed = Vec::from_iter(wanted.iter().rev().copied());
            check("slices", &reversed, &|view| reverse::over(len).launch(device, &from, view))?;
        }
        Ok(())
    });
}

#[test]
fn views_of_narrow_numbers() {
    views_of(&[], |i| i as u8);
    views_of(&[], |i| -(i as i16));
    views_of(&[], |i| f16::from_bits(i as u16));
}

#[test]
fn views_of_words() {
    views_of(&[], |i| i as f32);
}

#[test]
fn views_of_wide_numbers() {
    views_of(&["64-bit integers"], |i| (i as u64) << 40 | 5);
    views_of(&["`f64`"], |i| i as f64 / 3.0);
}

#[test]
fn views_of_arrays_and_structs() {
    views_of(&[], |i| [i as u8, 1, (i >> 3) as u8]);
    views_of(&[], |i| [i as u32, 2, !(i as u32)]);
    views_of(&[], |i| Mixed { wide: i as u32 * 70_001, half: i as u16, bytes: [3, i as u8] });
}

#[test]
fn one_launch_takes_two_views_of_one_buffer() {
    #[kernel]
    fn swap(a: &mut u8, b: &mut u8) {
        (*a, *b) = (*b, *a);
    }
    under_all_limits(&[], |device| {
        for half in [1, 3, 64, 4999] {
            let bytes = Vec::from_iter((0..2 * half).map(|i| (i % 251) as u8));
            let mut buffer = device.upload(&bytes)?;
            let (mut front, mut back) = buffer.split_at_mut(half)?;
            swap::launch(device, &mut front, &mut back)?;
            assert_eq!((&front.to_vec()?[..], &back.to_vec()?[..]), (&bytes[half..], &bytes[..half]));
            reverse::over(half).launch(device, &back, &mut front)?;
            assert!(front.to_vec()?.iter().eq(bytes[..half].iter().rev()));
            assign::launch(device, &front, &mut back)?;
            front.copy_from(&bytes[half..])?;
            assert!(back.to_vec()?.iter().eq(bytes[..half].iter().rev()));
            back.copy_from(&front)?;
            assert_eq!(buffer.to_vec()?, bytes[half..].repeat(2));
        }
        Ok(())
    });
}

#[test]
fn a_cast_is_the_same_bytes() {
    under_all_limits(&[], |device| {
        let mut floats = device.upload(&[1.0f32, -2.0, 3.0])?;
        assert_eq!(floats.cast::<u32>()?.to_vec()?, [1.0, -2.0, 3.0].map(f32::to_bits));
        assert_eq!(floats.cast::<u8>()?.slice(7..8)?.to_vec()?, [0xc0]);
        assert_eq!(floats.cast::<[f32; 3]>()?.to_vec()?, [[1.0, -2.0, 3.0]]);
        assign::launch(device, &[0x40u8], &mut floats.view_mut().cast::<u8>()?.slice_mut(7..8)?)?;
        assert_eq!(floats.to_vec()?, [1.0, 2.0, 3.0]);
        Ok(())
    });
}

/// A GPU moves such pixels a word at a time.
#[test]
fn pixels_may_start_at_any_byte() {
    #[kernel]
    fn rotate(pixel: &mut [u8; 4]) {
        *pixel = [pixel[1], pixel[2], pixel[3], pixel[0]];
    }
    under_all_limits(&[], |device| {
        for header in 0..5 {
            let mut file = Vec::from_iter((0..header + 6002).map(|i| (i % 253) as u8));
            let mut buffer = device.upload(&file)?;
            rotate::launch(device, &mut buffer.slice_mut(header..header + 6000)?.cast()?)?;
            file[header..].as_chunks_mut().0.iter_mut().for_each(rotate);
            assert_eq!(buffer.to_vec()?, file);
        }
        Ok(())
    });
}

#[test]
fn a_view_that_cannot_be_is_an_error() {
    on_every_device(|device| {
        let mut bytes = device.upload(&[0u8; 10])?;
        let five = 5;
        let four = 4;
        let past_all = format!("0..{}", 1u128 << usize::BITS);
        let ranges = [
            (bytes.slice(4..11).map(drop), "4..11"),
            (bytes.slice(five..four).map(drop), "5..4"),
            (bytes.slice(11..).map(drop), "11..10"),
            (bytes.slice(..=usize::MAX).map(drop), &past_all),
            (bytes.slice_mut(..11).map(drop), "0..11"),
            (bytes.split_at_mut(11).map(drop), "0..11"),
        ];
        for (refused, range) in ranges {
            let error = refused.unwrap_err();
            assert!(matches!(error, Error::OutOfRange { .. }));
            assert_eq!(error.to_string(), format!("the range {range} does not lie within 10 elements"));
        }
        assert!(matches!(bytes.slice(2..5)?.slice(1..4), Err(Error::OutOfRange { .. })));
        assert!(bytes.slice(10..)?.is_empty() && bytes.slice(3..=4)?.len() == 2);
        assert_eq!(
            bytes.cast::<u32>().unwrap_err().to_string(),
            "10 bytes are no whole number of `u32`, which has 4"
        );
        assert!(matches!(bytes.cast::<[u8; 0]>(), Err(Error::LengthMismatch { .. })));
        let misaligned = bytes.slice(2..6)?.cast::<f32>().unwrap_err();
        assert!(
            misaligned.to_string().contains("multiple of 4 bytes, and this starts 2 after"),
            "{misaligned}"
        );
        assert_eq!((bytes.slice(2..6)?.cast::<u16>()?.len(), bytes.slice(1..)?.device()), (2, device));
        Ok(())
    });
}

#[test]
fn long_transfers_arrive_whole() {
    on_every_device(|device| {
        let bytes = Vec::from_iter(random(9_000_001, 1).into_iter().map(|word| word as u8));
        let mut buffer = device.zeros(bytes.len() + 5)?;
        buffer.slice_mut(3..bytes.len() + 3)?.copy_from(&bytes)?;
        assert!(buffer.slice(1..)?.to_vec()? == [&[0, 0], &bytes[..], &[0, 0]].concat());
        let mut triples = device.zeros(200_003)?;
        triples.slice_mut(1..200_002)?.fill([1u8, 2, 3])?;
        assert!(triples.to_vec()? == [vec![[0; 3]], vec![[1, 2, 3]; 200_001], vec![[0; 3]]].concat());
        Ok(())
    });
}

#[test]
fn views_copy_between_all_devices() -> Outcome {
    let devices = devices();
    for (here, there) in devices.iter().flat_map(|here| devices.iter().map(move |there| (here, there))) {
        let source = there.upload(b"abcdefghij")?;
        let mut target = here.upload(b"0123456789")?;
        target.slice_mut(1..8)?.copy_from(&source.slice(2..9)?)?;
        assert_eq!(target.to_vec()?, b"0cdefghi89");
    }
    Ok(())
}

#[test]
fn new_buffers_are_zero_whatever_was_dropped_before() {
    on_every_device(|device| {
        for len in [1, 255, 1000, 100_000] {
            drop(device.upload(&vec![0xffu8; len + 1])?);
            assert!(device.zeros::<u8>(len + 1)?.to_vec()? == vec![0; len + 1]);
        }
        Ok(())
    });
}

#[test]
fn elements_of_no_bytes_have_a_length() {
    on_every_device(|device| {
        let mut nothing = device.zeros::<[u32; 0]>(7)?;
        nothing.slice_mut(2..)?.fill([])?;
        assert_eq!(nothing.try_clone()?.slice(1..)?.to_vec()?, [[]; 6]);
        Ok(())
    });
}
