//! Whatever goes wrong on one rank is the same error on all, and none waits for ever.

use crate::{on_every_group, outcomes, refused};
use striate::Error;
use striate::prelude::*;
use striate_cluster::{Group, Outcome, Sharded};

#[kernel]
fn invert(x: &i32, out: &mut i32) {
    *out = 60 / *x;
}

#[kernel]
fn shift(t: Thread, x: &[i32], out: &mut i32) {
    *out = x[t.index() + 1];
}

#[test]
fn a_launch_that_the_device_refuses_leaves_the_fault_on_its_output() {
    /// Its arguments are more than CUDA passes.
    #[kernel]
    fn overwrite(a: [i64; 256], b: [i64; 256], c: [i64; 256], out: &mut i32) {
        *out = (a[255] + b[255] + c[255]) as i32;
    }
    on_every_group(|group| {
        let x = Sharded::zeros(group, 10)?;
        let mut out = Sharded::zeros(group, 10)?;
        invert::launch(group.device(), &x, &mut out)?;
        refused(group.barrier(), &["divi"]);
        let launched = overwrite::launch(group.device(), [1; 256], [2; 256], [3; 256], &mut out);
        if group.device().supports(overwrite::kernel()) {
            launched?;
            assert_eq!(out.to_vec()?, [6; 10]);
        } else {
            refused(launched, &["kernel `overwrite` needs"]);
            refused(out.to_vec(), &["divi"]);
        }
        Ok(())
    });
}

#[test]
fn a_fault_reaches_every_rank_with_its_rank_and_its_item() {
    on_every_group(|group| {
        let mut numbers = [5; 100];
        numbers[98] = 0;
        let x = Sharded::from_slice(group, 100, &numbers)?;
        let mut out = Sharded::zeros(group, 100)?;
        invert::launch(group.device(), &x, &mut out)?;
        let error = refused(group.barrier(), &["kernel `invert`", "in item 98"]);
        assert!(
            matches!(error, Error::Rank { rank, item: Some(98), .. } if rank == group.size() - 1),
            "{error:?}"
        );
        refused(out.to_vec(), &["in item 98"]);

        // A launch that is refused leaves the fault on its output.
        let mut intact = Sharded::zeros(group, 100)?;
        refused(shift::launch(group.device(), &out, &mut intact), &["in item 98"]);
        invert::launch(group.device(), &x, &mut intact)?;
        refused(group.barrier(), &["in item 98"]);
        refused(shift::launch(group.device(), &out, &mut intact), &["in item 98"]);
        refused(intact.to_vec(), &["in item 98"]);

        shift::launch(group.device(), &x, &mut out)?;
        refused(out.to_vec(), &["index 100 is out of bounds for `x` (length 100), in item 99"]);

        // The group goes on working, and a buffer that is overwritten loses its fault.
        invert::launch(group.device(), &[6; 100], &mut out)?;
        assert_eq!(out.to_vec()?, [10; 100]);
        Ok(())
    });
}

#[test]
fn a_fault_in_a_reduction_reaches_every_rank() {
    for outcome in outcomes(2, |group| {
        let mut x = group.device().upload(&Vec::from_iter((0..100).rev()))?;
        Ok(group.all_reduce(&mut x, op!(|a: i32, b: i32| a / b))?)
    }) {
        refused(outcome, &["divi", "zero"]);
    }
}

/// Each group of two ranks or more must end with these words.
#[track_caller]
fn ends_with(words: &[&str], case: impl Fn(&Group) -> Outcome + Sync) {
    for outcome in outcomes(2, case) {
        refused(outcome, words);
    }
}

#[test]
fn a_panic_or_an_error_on_one_rank_ends_the_group() {
    ends_with(&["rank 1: panicked: out of tea"], |group| {
        assert!(group.rank() != 1, "out of tea");
        refused(group.barrier(), &["out of tea"]);
        refused(group.broadcast(0, &mut [1]), &["out of tea"]);
        Ok(())
    });
    ends_with(&["rank 1: invalid digit"], |group| match group.rank() {
        1 => Ok("x".parse::<u8>().map(drop)?),
        _ => Ok(group.receive(1, &mut [0])?),
    });
}

#[test]
fn ranks_that_disagree_say_what_each_does() {
    let add = op!(|a: i32, b: i32| a + b);
    ends_with(&["rank 0 calls `all_reduce` of 100 `i32`", "rank 1 calls `all_reduce` of 3 `i32`"], |group| {
        Ok(group.all_reduce(&mut vec![0; if group.rank() == 1 { 3 } else { 100 }], add)?)
    });
    ends_with(&["rank 0 calls `barrier`", "rank 1 has finished"], |group| {
        Ok(if group.rank() == 1 { Ok(()) } else { group.barrier() }?)
    });
    ends_with(&["from rank 0", "from rank 1"], |group| Ok(group.broadcast(group.rank(), &mut [0])?));
    ends_with(
        &["rank 0 sends 2 `i32` to rank 1", "rank 1 receives 2 `f32` from rank 0"],
        |group| match group.rank() {
            0 => Ok(group.send(1, &[0; 2])?),
            1 => Ok(group.receive(0, &mut [0f32; 2])?),
            _ => Ok(()),
        },
    );
    ends_with(&["for ever", "rank 0 receives 1 `i32` from rank 1"], |group| {
        Ok(group.receive((group.rank() + 1) % group.size(), &mut [0])?)
    });
    ends_with(&["launches `shift` over [40, 1, 1]", "[41, 1, 1]"], |group| {
        let len = 40 + group.rank();
        Ok(shift::launch(group.device(), &Sharded::zeros(group, 50)?, &mut Sharded::zeros(group, len)?)?)
    });
}

#[cfg(unix)]
#[test]
fn a_launcher_without_its_mpi_is_an_error_and_no_lone_rank() -> Outcome {
    if striate_cluster::is_launched()
        && std::env::var_os("STRIATE_MPI").is_none_or(|named| named != "no-such-mpi.so")
    {
        return Ok(());
    }
    striate_tests::children::after("export PMI_RANK=1 PMI_SIZE=2 STRIATE_MPI=no-such-mpi.so", || {
        refused(striate_cluster::run(|_| Ok(())), &["PMI_RANK is set", "no-such-mpi.so"]);
        Ok(())
    })
}

#[cfg(unix)]
#[test]
fn the_environment_sets_the_number_of_threads() -> Outcome {
    if striate_cluster::is_launched() {
        return Ok(());
    }
    // A batch script of Slurm's is no rank.
    striate_tests::children::after("export STRIATE_RANKS=' 3' STRIATE_DEVICE=cpu SLURM_PROCID=0", || {
        assert_eq!(striate_cluster::run(|group| Ok((group.rank(), group.size())))?, [(0, 3), (1, 3), (2, 3)]);
        refused(striate_cluster::run_on(&[], |_| Ok(())), &["not 0"]);
        Ok(())
    })
}

/// These end the whole job, so `cargo xtask cluster` runs each by itself and reads what the launcher says.
mod fatal {
    fn while_others_wait(last_rank: impl Fn() + Sync) {
        let ended = striate_cluster::run(|group| {
            if group.rank() + 1 == group.size() {
                last_rank();
            }
            Ok(group.barrier()?)
        });
        panic!("the job went on, to {ended:?}");
    }

    #[test]
    #[ignore = "it ends its job"]
    fn killed() {
        while_others_wait(|| std::process::abort());
    }

    #[test]
    #[ignore = "it ends its job"]
    fn exits() {
        while_others_wait(|| std::process::exit(0));
    }

    #[test]
    #[ignore = "it ends its job"]
    fn leaves_early() {
        if striate_cluster::run(|group| Ok(group.rank())).is_ok_and(|ranks| ranks == [0]) {
            while_others_wait(|| {});
        }
    }
}
