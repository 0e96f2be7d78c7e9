//! Running on an application's own wgpu device, with its buffers and textures.

use striate::__private::testing::{InjectedFailure, stage, submissions};
use striate::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};
use striate::{DeviceKind, Error, prelude::*};
use striate_tests::*;

#[kernel]
fn divide(by: u32, x: &mut u32) {
    *x /= by;
}

#[kernel]
fn halve(x: &mut f64) {
    *x *= 0.5;
}

#[kernel]
fn add_six(a: &u32, b: &u32, c: &u32, d: &u32, e: &u32, f: &u32, sum: &mut u32) {
    *sum = a + b + c + d + e + f;
}

/// A program with a wgpu device. That has wgpu's own handler of errors, which panics.
struct Application {
    gpu: wgpu::Device,
    queue: wgpu::Queue,
    device: Device,
}

const COPIED: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

fn adapter() -> Option<wgpu::Adapter> {
    if !devices().iter().any(|device| device.kind() == DeviceKind::Wgpu) {
        report_skip("an application's device, since wgpu is not among the devices");
        return None;
    }
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    Some(pollster::block_on(instance.request_adapter(&Default::default())).expect("`wgpu` has opened"))
}

/// Runs a case on a device with no features and the lowest limits, and on one with all that is of use.
fn in_applications(case: impl Fn(&Application) -> Outcome) -> Outcome {
    let Some(adapter) = adapter() else { return Ok(()) };
    let least =
        wgpu::DeviceDescriptor { required_limits: wgpu::Limits::downlevel_defaults(), ..Default::default() };
    for descriptor in [least, Device::wgpu_descriptor(&adapter)] {
        let (gpu, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        case(&Application { device: Device::from_wgpu(gpu.clone(), queue.clone())?, gpu, queue })?;
    }
    Ok(())
}

impl Application {
    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.gpu.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn write(&self, buffer: &wgpu::Buffer, words: &[u32]) {
        self.queue.write_buffer(buffer, 0, &Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
    }

    /// Reads with wgpu alone.
    fn read(&self, slice: wgpu::BufferSlice<'_>) -> Outcome<Vec<u32>> {
        let mapped = self.buffer(slice.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.gpu.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(slice.buffer(), slice.offset(), &mapped, 0, slice.size());
        self.queue.submit([encoder.finish()]);
        mapped.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.gpu.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(mapped.get_mapped_range(..)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    fn texture(
        &self,
        [width, height, depth_or_array_layers]: [u32; 3],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.gpu.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: striate::Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words) && !matches!(error, Error::DeviceLost { .. }), "{error}");
}

#[test]
fn kernels_run_with_whatever_the_device_has() -> Outcome {
    in_applications(|Application { gpu, device, .. }| {
        assert!(device.kind() == DeviceKind::Wgpu && device.as_wgpu()?.0 == gpu);
        let x = device.upload(&[2; 5000])?;
        let mut sum = device.zeros(5000)?;
        add_six::launch(device, &x, &x, &x, &x, &x, &x, &mut sum)?;
        assert_eq!(sum.to_vec()?, [12; 5000]);
        let mut wide = [3.0];
        match gpu.features().contains(wgpu::Features::SHADER_F64) {
            true => halve::launch(device, &mut wide).map(|()| assert_eq!(wide, [1.5]))?,
            false => refused(halve::launch(device, &mut wide), "needs `f64`"),
        }
        if !gpu.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            refused(device.timestamp(), "TIMESTAMP_QUERY");
        }
        Ok(())
    })
}

#[test]
fn a_device_with_no_compute_shaders_is_refused() -> Outcome {
    let Some(adapter) = adapter() else { return Ok(()) };
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
    let (gpu, queue) = pollster::block_on(
        adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )?;
    refused(Device::from_wgpu(gpu, queue), "has no compute shaders");
    Ok(())
}

#[test]
fn launches_and_the_applications_work_take_effect_in_the_order_of_the_calls() -> Outcome {
    in_applications(|app| {
        let device = &app.device;
        let theirs = app.buffer(12, COPIED | BufferUsages::VERTEX);
        let mut ours = Buffer::<u32>::from_wgpu(device, theirs.clone())?;
        let mut copy = device.zeros(3)?;
        app.write(&theirs, &[10, 20, 30]);
        divide::launch(device, 2, &mut ours)?;
        assert_eq!(app.read(theirs.slice(..))?, [5, 10, 15]);
        copy.copy_from(&ours)?;
        app.write(&theirs, &[7, 8, 9]);
        assert_eq!((copy.to_vec()?, ours.to_vec()?), (vec![5, 10, 15], vec![7, 8, 9]));

        ours.fill(1 << 20)?;
        let before = submissions(device);
        device.batch(|| (0..10).try_for_each(|_| divide::launch(device, 2, &mut ours)))?;
        assert!(submissions(device) - before < 5);
        drop(ours);
        assert_eq!(app.read(theirs.slice(..))?, [1 << 10; 3]);
        Ok(())
    })
}

#[test]
fn a_buffer_that_is_handed_out_stays_the_applications() -> Outcome {
    in_applications(|app| {
        let mut ours = app.device.upload(&[8, 16, 24, 32])?;
        divide::launch(&app.device, 2, &mut ours)?;
        assert_eq!(app.read(ours.slice(1..3)?.as_wgpu()?)?, [8, 12]);
        let theirs = ours.as_wgpu()?.buffer().clone();
        assert!(theirs.usage().contains(BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::INDIRECT));
        divide::launch(&app.device, 2, &mut ours)?;
        refused(Buffer::<u32>::from_wgpu(&app.device, theirs.clone()), "is a `Buffer` already");
        drop(ours);
        assert_eq!(app.device.upload(&[0, 0, 0, 0])?.to_vec()?, [0; 4]);
        assert_eq!(app.read(theirs.slice(..16))?, [2, 4, 6, 8]);
        assert_eq!(Buffer::<u32>::from_wgpu(&app.device, theirs)?.slice(..4)?.to_vec()?, [2, 4, 6, 8]);
        assert_eq!(app.device.zeros::<u32>(0)?.as_wgpu()?.size(), 0);
        Ok(())
    })
}

#[test]
fn a_buffer_that_will_not_do_is_refused_and_costs_no_other_work() -> Outcome {
    in_applications(|app| {
        let device = &app.device;
        let import = |buffer| Buffer::<u32>::from_wgpu(&app.device, buffer);
        let mut queued = device.upload(&[8; 4])?;
        divide::launch(device, 2, &mut queued)?;
        refused(import(app.buffer(16, BufferUsages::VERTEX)), "`BufferUsages::STORAGE`");
        refused(import(app.buffer(6, COPIED)), "no whole number of `u32`");
        refused(Buffer::<u16>::from_wgpu(device, app.buffer(6, COPIED)), "multiple of 4 bytes");
        refused(Buffer::<u32>::from_wgpu(&Device::cpu(), app.buffer(16, COPIED)), "runs on wgpu");
        refused(Device::cpu().zeros::<u32>(1)?.as_wgpu(), "runs on wgpu");
        let destroyed = app.buffer(16, COPIED);
        destroyed.destroy();
        refused(import(destroyed), "destroyed");
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: 16, usage: COPIED, mapped_at_creation: true };
        refused(import(app.gpu.create_buffer(&descriptor)), "mapped");
        assert!(import(app.buffer(0, COPIED))?.is_empty());

        let mut only_storage = import(app.buffer(16, BufferUsages::STORAGE))?;
        add_six::launch(device, &queued, &queued, &queued, &queued, &queued, &queued, &mut only_storage)
            .or_else(|error| if device.limits().max_bindings < 7 { Ok(()) } else { Err(error) })?;
        refused(only_storage.to_vec(), "COPY_SRC");
        refused(only_storage.copy_from(&[1; 4]), "COPY_DST");
        assert_eq!(queued.to_vec()?, [4; 4]);
        Ok(())
    })
}

#[test]
fn textures_of_any_width_are_copied_both_ways() -> Outcome {
    in_applications(|app| {
        let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        for (size, format, texel) in [
            ([64, 3, 2], TextureFormat::Rgba8Unorm, 4),
            ([7, 5, 3], TextureFormat::Rgba8Unorm, 4),
            ([5, 3, 1], TextureFormat::R8Uint, 1),
            ([3, 2, 1], TextureFormat::Rgba32Uint, 16),
        ] {
            let len = texel * size.iter().product::<u32>() as usize;
            let bytes = Vec::from_iter(random(len + 32, 5).into_iter().map(|word| word as u8));
            let texture = app.texture(size, format, usage);
            let mut back = app.device.zeros::<u8>(len + 32)?;
            app.device.upload(&bytes)?.slice(16..16 + len)?.copy_to_texture(&texture)?;

            // The application sets the last texel of the first layer, to show that the rows are where wgpu has them.
            let last = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: size[0] - 1, y: size[1] - 1, z: 0 },
                ..texture.as_image_copy()
            };
            app.queue.write_texture(last, &vec![9; texel], Default::default(), Default::default());
            back.slice_mut(16..16 + len)?.copy_from_texture(&texture)?;
            let mut expected = [&[0; 16], &bytes[16..16 + len], &[0; 16]].concat();
            expected[16 + len / size[2] as usize - texel..][..texel].fill(9);
            assert_eq!(back.to_vec()?, expected, "{size:?} of {format:?}");
        }
        Ok(())
    })
}

#[test]
fn a_texture_that_will_not_do_is_refused_and_costs_no_other_work() -> Outcome {
    in_applications(|app| {
        let mut pixels = app.device.upload(&[8; 6])?;
        divide::launch(&app.device, 2, &mut pixels)?;
        let texture = |size, format| app.texture(size, format, TextureUsages::COPY_DST);
        refused(
            pixels.copy_to_texture(&texture([2, 2, 1], TextureFormat::Rgba8Unorm)),
            "24 bytes, but 2 × 2 × 1",
        );
        refused(pixels.copy_from_texture(&texture([3, 2, 1], TextureFormat::Rgba8Unorm)), "COPY_SRC");
        refused(
            pixels.copy_to_texture(&texture([3, 2, 1], TextureFormat::Depth24PlusStencil8)),
            "one aspect",
        );
        refused(
            pixels.slice(1..5)?.copy_to_texture(&texture([1, 1, 1], TextureFormat::Rgba32Uint)),
            "multiple of 16",
        );
        let destroyed = texture([3, 2, 1], TextureFormat::Rgba8Unorm);
        destroyed.destroy();
        refused(pixels.copy_to_texture(&destroyed), "destroyed");
        assert_eq!(pixels.to_vec()?, [4; 6]);
        Ok(())
    })
}

#[test]
fn faults_reach_an_application_that_only_draws() -> Outcome {
    in_applications(|app| {
        let texture =
            app.texture([3, 2, 1], TextureFormat::R32Uint, TextureUsages::COPY_SRC | TextureUsages::COPY_DST);
        let mut pixels = Buffer::<u32>::from_wgpu(&app.device, app.buffer(24, COPIED))?;
        divide::launch(&app.device, 0, &mut pixels)?;
        let first = std::iter::repeat_with(|| app.device.poll()).find(|polled| !matches!(polled, Ok(false)));
        assert!(fault(first.unwrap()).contains("division by zero"));
        fault(pixels.as_wgpu());
        fault(pixels.copy_to_texture(&texture));
        pixels.copy_from_texture(&texture)?;
        assert_eq!(app.read(pixels.as_wgpu()?)?, [0; 6]);
        Ok(())
    })
}

#[test]
fn the_application_keeps_its_handler_and_a_loss_is_an_error() -> Outcome {
    in_applications(|app| {
        let (told, is_told) = std::sync::mpsc::channel();
        app.gpu.set_device_lost_callback(move |reason, _| told.send(reason).unwrap());
        let mut x = app.device.upload(&[8; 4])?;
        let unread = x.to_vec_async();
        let device = Device::from_wgpu(app.gpu.clone(), app.queue.clone())?;
        app.device.sync()?;
        divide::launch(&app.device, 2, &mut x)?;
        stage(&device, InjectedFailure::Loss);
        drop(unread);
        for result in
            [x.to_vec().map(drop), app.device.sync(), device.upload(&[1]).and_then(|_| device.sync())]
        {
            assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
        }
        app.gpu.poll(wgpu::PollType::wait_indefinitely())?;
        assert_eq!(is_told.try_recv()?, wgpu::DeviceLostReason::Destroyed);
        Ok(())
    })
}

/// wgpu runs the callbacks that are due within any submission, and so within ours.
#[test]
fn a_callback_that_uses_the_device_gets_an_error_and_no_hang() -> Outcome {
    in_applications(|app| {
        let mut x = Buffer::<u32>::from_wgpu(&app.device, app.buffer(16, COPIED))?;
        let mut doomed = Buffer::<u32>::from_wgpu(&app.device, app.buffer(16, COPIED))?;
        divide::launch(&app.device, 1, &mut x)?;
        app.device.sync()?;
        // This has wgpu polled now, and not just before the submission: no lock is held then.
        drop(app.device.allocate::<u32>(1)?);
        let device = app.device.clone();
        let (told, is_told) = std::sync::mpsc::channel();
        app.queue.on_submitted_work_done(move || {
            told.send([divide::launch(&device, 1, &mut doomed), device.flush(), device.poll().map(drop)])
                .unwrap();
        });
        divide::launch(&app.device, 1, &mut x)?;
        is_told.try_recv()?.into_iter().for_each(|result| refused(result, "callbacks"));
        Ok(app.device.sync()?)
    })
}
