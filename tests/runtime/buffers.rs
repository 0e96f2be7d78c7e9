//! Buffers, and host memory in their place.

use striate::{Error, prelude::*};
use striate_tests::*;

#[kernel]
fn increment(x: &mut u8) {
    *x += 1;
}

#[test]
fn bytes_survive_a_round_trip_at_every_length() {
    on_every_device(|device| {
        for len in [0, 1, 2, 3, 5, 17, 4099] {
            let bytes: Vec<u8> = (0..len).map(|i| (i % 200) as u8).collect();
            let mut buffer = device.upload(&bytes)?;
            let before = buffer.try_clone()?;
            increment::launch(device, &mut buffer)?;
            assert_eq!((buffer.len(), buffer.is_empty(), buffer.device()), (len, len == 0, device));
            assert!(buffer.to_vec()?.into_iter().eq(bytes.iter().map(|byte| byte + 1)));
            assert_eq!((before.to_vec()?, device.zeros::<f64>(len)?.to_vec()?), (bytes, vec![0.0; len]));
        }
        Ok(())
    });
}

#[test]
fn part_of_a_host_slice_leaves_its_neighbours_alone() {
    on_every_device(|device| {
        let mut bytes = [5; 200];
        increment::launch(device, &mut bytes[1..198])?;
        assert_eq!(bytes.to_vec(), [&[5][..], &[6; 197], &[5; 2]].concat());
        Ok(())
    });
}

#[test]
fn a_wrapper_is_generic_over_inputs_and_outputs() {
    fn add_two(device: &Device, bytes: &mut (impl Output<u8> + ?Sized)) -> striate::Result<usize> {
        increment::launch(device, bytes)?;
        increment::launch(device, &mut bytes.view_mut())?;
        Ok(bytes.len() + bytes.view().len())
    }
    on_every_device(|device| {
        let mut buffer = device.zeros(3)?;
        let mut host = vec![1; 2];
        assert_eq!((add_two(device, &mut buffer)?, add_two(device, &mut host)?), (6, 4));
        assert_eq!((buffer.to_vec()?, host), (vec![2; 3], vec![3; 2]));
        Ok(())
    });
}

#[test]
fn copies_cross_devices_but_launches_do_not() -> Outcome {
    let devices = devices();
    for (here, there) in devices.iter().flat_map(|here| devices.iter().map(move |there| (here, there))) {
        let mut source = there.upload(&[1u8, 2, 3])?;
        let mut target = here.zeros(3)?;
        target.copy_from(&source)?;
        assert_eq!(target.to_vec()?, [1, 2, 3]);
        if here != there {
            let error = increment::launch(here, &mut source).unwrap_err();
            assert!(matches!(error, Error::WrongDevice { .. }));
            assert!(
                ["`x`", here.spec(), there.spec()].iter().all(|word| error.to_string().contains(word)),
                "{error}"
            );
            assert_eq!(source.to_vec()?, [1, 2, 3]);
        }
    }
    Ok(())
}

#[test]
fn a_transfer_of_the_wrong_length_is_refused() {
    on_every_device(|device| {
        let mut buffer = device.upload(&[1, 2, 3])?;
        let mut short = [9; 2];
        assert!(matches!(buffer.copy_from(&short), Err(Error::LengthMismatch { .. })));
        assert!(matches!(buffer.read_into(&mut short), Err(Error::LengthMismatch { .. })));
        assert_eq!((buffer.to_vec()?, short), (vec![1, 2, 3], [9; 2]));
        Ok(())
    });
}

#[test]
fn an_impossible_allocation_is_an_error_and_the_device_goes_on() {
    on_every_device(|device| {
        let earlier = device.upload(&[4u32])?;
        for len in [1 << 50, usize::MAX / 8, usize::MAX] {
            assert!(matches!(
                device.zeros::<f32>(len),
                Err(Error::OutOfMemory { .. } | Error::TooLarge { .. })
            ));
        }
        assert_eq!(earlier.to_vec()?, [4]);
        Ok(())
    });
}

#[test]
fn threads_share_a_device() {
    #[kernel]
    fn advance(step: u32, table: &[u32], x: &mut u32) {
        *x += table[step as usize];
    }
    on_every_device(|device| {
        let table = &device.upload(&[0, 1, 2, 3])?;
        let count_up = |step: u32| {
            let mut x = device.upload(&[step; 1000]).unwrap();
            (0..100).for_each(|_| advance::launch(device, step, table, &mut x).unwrap());
            assert_eq!(x.to_vec().unwrap(), [101 * step; 1000]);
        };
        std::thread::scope(|scope| (0..4).for_each(|step| drop(scope.spawn(move || count_up(step)))));
        Ok(())
    });
}

#[test]
fn an_output_that_is_not_zeroed_works_as_any_other_and_spoils_no_zeros() {
    on_devices_and_checked(&[], |device| {
        for len in [0, 5, 20_000, 20_000] {
            let mut output = device.allocate::<u32>(len)?;
            assert_eq!(output.len(), len);
            output.fill(7)?;
            assert_eq!(output.to_vec()?, vec![7; len]);
            drop(output);
            assert_eq!(device.zeros::<u32>(len)?.to_vec()?, vec![0; len]);
        }
        Ok(())
    });
}
