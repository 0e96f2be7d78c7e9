//! Records transfers and launches in the order of the calls, and submits many at a time.
//!
//! All that can fail is done before anything is recorded. If a batch fails even so, the device counts as lost.

use super::bind_groups::{BindGroups, Key};
use super::connection::Connection;
use super::flights::{Flight, Flights};
use super::pipeline::Pipeline;
use super::receipt::{PassCount, Receipt, stamp};
use super::staging::{Download, SMALL_UPLOAD, Stock, put};
use crate::Result;
use crate::base::lock;
use crate::execution::{Dispatch, Region};
use ::wgpu::{Buffer, BufferUsages, CommandEncoder, ComputePass, QuerySet};
use std::sync::{Arc, Mutex};

/// The room for the arguments of a batch's launches, at the start of its first staging buffer. Its stamp follows.
pub(super) const ARGUMENT_BYTES: usize = SMALL_UPLOAD - 16;

/// What a GPU may do to a batch, and a test can stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InjectedFailure {
    /// The device is lost.
    Loss,
    /// The next batch is dropped, and said to have run.
    DroppedBatch,
    /// The same for the next run of launches alone.
    DroppedPass,
}

/// What batches need, and that can be used while one is being recorded.
pub(super) struct Supplies {
    pub connection: Arc<Connection>,
    pub uploads: Stock,
    pub downloads: Arc<Stock>,
    pub flights: Flights,
    /// Its lock is its own, so that a buffer can be dropped in a callback that a submission runs.
    pub bind_groups: Mutex<BindGroups>,
}

pub(super) struct Recorder {
    batch: Option<Batch>,
    /// How many batches there have been.
    batches: u32,
    /// The serial number of the last submission that was asked for.
    serial: u64,
    /// Where a batch's arguments are while it runs.
    uniforms: Buffer,
    uniform_alignment: usize,
    most_workgroups: u32,
    /// If each pass and each run of transfers is sealed, or there are timestamps.
    pass_count: Option<PassCount>,
    is_sealing: bool,
    /// For timestamps: a query, and the buffer that it is resolved to.
    clock: Option<(QuerySet, Buffer)>,
    pub injected: Option<InjectedFailure>,
    supplies: Arc<Supplies>,
}

struct Batch {
    /// It borrows the encoder, so it must be dropped first.
    pass: Option<Pass>,
    encoder: CommandEncoder,
    /// Whether transfers have been recorded since the last pass.
    has_run_open: bool,
    stamp: u32,
    receipt: Receipt,
    arguments: Vec<u8>,
    /// Where those of the last launch start.
    last_arguments: usize,
    /// The first is for the arguments and the stamp.
    uploads: Vec<Buffer>,
    /// The bytes in use of the last.
    uploaded: usize,
    downloads: Vec<Arc<Download>>,
}

/// A run of launches.
struct Pass {
    commands: ComputePass<'static>,
    /// What the last one had bound, and the offset of its arguments unless they were immediates.
    bound: Option<(Key, Option<u32>)>,
    /// Whether a test has had it come to nothing.
    is_dropped: bool,
}

impl Batch {
    /// Ends the pass, if one is open.
    fn end_pass(&mut self, sealer: Option<&mut PassCount>) {
        if let (Some(mut pass), Some(count)) = (self.pass.take(), sealer) {
            count.seal(&mut pass.commands, u32::from(!pass.is_dropped));
        }
    }

    /// Ends a run of transfers with the stamp.
    fn seal_run(&mut self) {
        self.receipt.note(&mut self.encoder, (&self.uploads[0], ARGUMENT_BYTES), self.stamp);
        self.has_run_open = false;
    }
}

impl Recorder {
    pub fn new(supplies: &Arc<Supplies>, limits: &::wgpu::Limits, is_sealing: bool) -> Result<Self> {
        let connection = &supplies.connection;
        Ok(Self {
            batch: None,
            batches: 0,
            serial: 0,
            uniforms: connection.buffer(SMALL_UPLOAD, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?,
            uniform_alignment: (limits.min_uniform_buffer_offset_alignment as usize).max(16),
            most_workgroups: limits.max_compute_workgroups_per_dimension,
            pass_count: is_sealing.then(|| PassCount::new(connection)).transpose()?,
            is_sealing,
            clock: None,
            injected: None,
            supplies: supplies.clone(),
        })
    }

    /// Starts a batch, unless one is open.
    fn open(&mut self) -> Result<()> {
        let Supplies { connection, uploads, downloads, .. } = &*self.supplies;
        connection.require_alive()?;
        if self.batch.is_none() {
            let receipt = Receipt::new(downloads)?;
            let head = uploads.take(SMALL_UPLOAD)?;
            let encoder = connection.scoped(format_args!("starting a batch"), |device| {
                device.create_command_encoder(&Default::default())
            })?;
            self.batches = self.batches.wrapping_add(1);
            self.batch = Some(Batch {
                pass: None,
                encoder,
                has_run_open: false,
                stamp: stamp(self.batches),
                receipt,
                arguments: Vec::new(),
                last_arguments: 0,
                uploaded: head.size() as usize,
                uploads: vec![head],
                downloads: Vec::new(),
            });
        }
        Ok(())
    }

    /// The batch, ready for a command that is not a launch.
    fn between_passes(&mut self) -> Result<&mut Batch> {
        self.open()?;
        let batch = self.batch.as_mut().expect("it has been opened");
        batch.end_pass(self.pass_count.as_mut().filter(|_| self.is_sealing));
        batch.has_run_open = true;
        Ok(batch)
    }

    pub fn encoder(&mut self) -> Result<&mut CommandEncoder> {
        Ok(&mut self.between_passes()?.encoder)
    }

    pub fn upload(&mut self, to: Region<'_>, bytes: &[u8]) -> Result<()> {
        let supplies = self.supplies.clone();
        let batch = self.between_passes()?;
        if batch.uploads.last().is_none_or(|last| batch.uploaded + bytes.len() > last.size() as usize) {
            batch.uploads.push(supplies.uploads.take(bytes.len())?);
            batch.uploaded = 0;
        }
        let staging = &batch.uploads[batch.uploads.len() - 1];
        put(&supplies.connection, staging, batch.uploaded, bytes)?;
        batch.encoder.copy_buffer_to_buffer(
            staging,
            batch.uploaded as u64,
            to.buffer(),
            to.offset as u64,
            to.padded(),
        );
        batch.uploaded += bytes.len().next_multiple_of(16);
        Ok(())
    }

    /// Copies to the host the words that some bytes of a buffer have a part of.
    pub fn download(&mut self, from: &Buffer, offset: usize, bytes: usize) -> Result<Arc<Download>> {
        let download = Arc::new(Download::new(&self.supplies.downloads, offset % 4, bytes)?);
        let batch = self.between_passes()?;
        let start = (offset / 4 * 4) as u64;
        batch.encoder.copy_buffer_to_buffer(from, start, &download.buffer, 0, download.bytes as u64);
        batch.downloads.push(download.clone());
        Ok(download)
    }

    /// Copies the GPU's clock to the host. Only the edge of a pass can be timed everywhere, and Metal times no empty one.
    pub fn timestamp(&mut self) -> Result<Arc<Download>> {
        let connection = self.supplies.connection.clone();
        if self.pass_count.is_none() {
            self.pass_count = Some(PassCount::new(&connection)?);
        }
        let (query_set, resolved) = match self.clock.clone() {
            Some(clock) => clock,
            None => {
                let descriptor =
                    ::wgpu::QuerySetDescriptor { label: None, ty: ::wgpu::QueryType::Timestamp, count: 1 };
                let query_set = connection
                    .scoped(format_args!("a timestamp"), |device| device.create_query_set(&descriptor))?;
                let resolved = connection.buffer(8, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
                self.clock.insert((query_set, resolved)).clone()
            }
        };
        let is_sealing = self.is_sealing;
        let batch = self.between_passes()?;
        if is_sealing {
            batch.seal_run();
        }
        let writes = ::wgpu::ComputePassTimestampWrites {
            query_set: &query_set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(0),
        };
        let descriptor = ::wgpu::ComputePassDescriptor { label: None, timestamp_writes: Some(writes) };
        let mut pass = batch.encoder.begin_compute_pass(&descriptor).forget_lifetime();
        self.pass_count.iter_mut().for_each(|count| count.seal(&mut pass, 1));
        drop(pass);
        self.encoder()?.resolve_query_set(&query_set, 0..1, &resolved, 0);
        self.download(&resolved, 0, 8)
    }

    pub fn dispatch(&mut self, dispatch: &Dispatch<'_>, key: Key, arguments: &[u8]) -> Result<()> {
        self.open()?;
        let offset = (!dispatch.code.bindings.immediate).then(|| self.place(arguments)).transpose()?;
        let batch = self.batch.as_mut().expect("it has been opened");
        if batch.has_run_open && self.is_sealing {
            batch.seal_run();
        }
        let Pass { commands, bound, is_dropped } = batch.pass.get_or_insert_with(|| Pass {
            commands: batch.encoder.begin_compute_pass(&Default::default()).forget_lifetime(),
            bound: None,
            is_dropped: self.injected.take_if(|injected| *injected == InjectedFailure::DroppedPass).is_some(),
        });
        if !bound.as_ref().is_some_and(|bound| bound.1 == offset && bound.0 == key) {
            let mut groups = lock(&self.supplies.bind_groups);
            let group = groups.get(&self.supplies.connection, dispatch, &key, &self.uniforms)?;
            commands.set_pipeline(&dispatch.code.opaque.get::<Pipeline>().pipeline);
            commands.set_bind_group(0, group, offset.as_slice());
            *bound = Some((key, offset));
        }
        if offset.is_none() {
            commands.set_immediates(0, arguments);
        }
        let rows = dispatch.tiles().div_ceil(self.most_workgroups);
        let [across, down, deep] = match dispatch.code.bindings.patch {
            _ if *is_dropped => [0; 3],
            Some(patch) => {
                patch.workgroups(dispatch.code.layout.tile, dispatch.dimensions).map(|count| count as u32)
            }
            None => [dispatch.tiles().div_ceil(rows), rows, 1],
        };
        commands.dispatch_workgroups(across, down, deep);
        Ok(())
    }

    /// Gives a launch's arguments an offset in the uniform buffer: that of the last launch, if they are the same.
    fn place(&mut self, arguments: &[u8]) -> Result<u32> {
        let batch = self.batch.as_mut().expect("it has been opened");
        if batch.arguments[batch.last_arguments..] != *arguments {
            let next = batch.arguments.len().next_multiple_of(self.uniform_alignment);
            if next + arguments.len().next_multiple_of(16) > ARGUMENT_BYTES {
                self.submit_early()?;
                self.open()?;
                return self.place(arguments);
            }
            batch.last_arguments = next;
            batch.arguments.resize(next, 0);
            batch.arguments.extend_from_slice(arguments);
        }
        Ok(batch.last_arguments as u32)
    }

    /// Gives the GPU all that has been recorded, short of the next mark.
    pub fn submit_early(&mut self) -> Result<()> {
        if self.batch.is_some() { self.submit(self.serial) } else { Ok(()) }
    }

    /// Gives the GPU all that has been recorded, which takes its queue as far as this serial number.
    pub fn submit(&mut self, serial: u64) -> Result<()> {
        self.between_passes()?;
        let mut batch = self.batch.take().expect("it has been opened");
        let Supplies { connection, flights, .. } = &*self.supplies;
        if let Some(count) = &self.pass_count {
            batch.receipt.note(&mut batch.encoder, (&count.buffer, 0), count.expected);
        }
        batch.seal_run();
        let Batch { encoder, stamp, mut receipt, arguments, uploads, downloads, .. } = batch;
        put(connection, &uploads[0], ARGUMENT_BYTES, &stamp.to_ne_bytes())?;
        if !arguments.is_empty() {
            put(connection, &uploads[0], 0, &arguments)?;
        }
        let is_dropped =
            self.injected.take_if(|injected| *injected == InjectedFailure::DroppedBatch).is_some();
        let submitted = connection.scoped(format_args!("submitting work"), |device| {
            let prelude = (!arguments.is_empty()).then(|| {
                let mut prelude = device.create_command_encoder(&Default::default());
                prelude.copy_buffer_to_buffer(&uploads[0], 0, &self.uniforms, 0, arguments.len() as u64);
                receipt.note(&mut prelude, (&uploads[0], ARGUMENT_BYTES), stamp);
                prelude.finish()
            });
            uploads.iter().for_each(Buffer::unmap);
            let index = connection
                .queue
                .submit(prelude.into_iter().chain([encoder.finish()]).filter(|_| !is_dropped));
            flights.push(Flight { serial, index, uploads, downloads, receipt });
        });
        self.serial = serial;
        // One error drops all of a batch, and no buffer can be trusted after.
        submitted.map_err(|reason| connection.lose(format_args!("it dropped queued work: {reason}")))
    }
}
