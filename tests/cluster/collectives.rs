//! The calls that move and combine elements, on host memory and on buffers.

use crate::{on_every_group, refused};
use striate::prelude::*;
use striate_tests::random;

const LENGTHS: [usize; 5] = [0, 1, 16, 17, 5001];

/// What a rank has, which any other can work out.
fn words_of(rank: usize, len: usize) -> Vec<u32> {
    random(len, 1 + rank as u64)
}

#[test]
fn a_broadcast_reaches_every_rank_from_any() {
    on_every_group(|group| {
        for (root, len) in (0..group.size()).cycle().zip(LENGTHS) {
            let mut on_host = words_of(group.rank(), len);
            let mut buffer = group.device().upload(&[&[7], &on_host[..], &[8]].concat())?;
            group.broadcast(root, &mut on_host)?;
            group.broadcast(root, &mut buffer.slice_mut(1..=len)?)?;
            assert_eq!(on_host, words_of(root, len));
            assert_eq!(buffer.to_vec()?, [&[7], &on_host[..], &[8]].concat());
        }
        refused(group.broadcast(group.size(), &mut [0]), &["there is no rank"]);
        refused(group.broadcast(0, &mut [true]), &["`bool`"]);
        Ok(())
    });
}

#[test]
fn reductions_combine_from_rank_0_up() {
    on_every_group(|group| {
        // It is neither associative nor commutative.
        let mix = op!(|a: u32, b: u32| a.wrapping_mul(31) ^ b);
        for len in LENGTHS {
            let mixed = |all: Vec<u32>, rank| {
                Vec::from_iter(all.iter().zip(words_of(rank, len)).map(|(a, b)| a.wrapping_mul(31) ^ b))
            };
            let expected = (1..group.size()).fold(words_of(0, len), mixed);
            let mut on_host = words_of(group.rank(), len);
            let mut buffer = group.device().upload(&on_host)?;
            let mut part = group.device().zeros(group.part(len).len())?;
            group.reduce_scatter(&buffer, &mut part, mix)?;
            group.all_reduce(&mut on_host, mix)?;
            group.all_reduce(&mut buffer, mix)?;
            assert_eq!(part.to_vec()?, expected[group.part(len)]);
            assert_eq!(buffer.to_vec()?, expected);
            assert_eq!(on_host, expected);
        }
        refused(group.reduce_scatter(&[1; 12], &mut [0; 13], mix), &["`out` has 13"]);
        Ok(())
    });
}

#[test]
fn an_all_gather_takes_any_lengths() {
    on_every_group(|group| {
        let bytes_of = |rank: usize| vec![rank as u8 + 1; [3, 0, 1001, 70][rank % 4]];
        let expected = Vec::from_iter((0..group.size()).flat_map(bytes_of));
        let mut all = group.device().zeros(expected.len())?;
        group.all_gather(&group.device().upload(&bytes_of(group.rank()))?, &mut all)?;
        assert_eq!(all.to_vec()?, expected);
        refused(group.all_gather(&[1], &mut [0; 9]), &["`out` has 9"]);
        Ok(group.barrier()?)
    });
}

#[test]
fn an_all_to_all_takes_uneven_counts() {
    on_every_group(|group| {
        let message = |from: usize, to: usize| words_of(10 * from + to, (from + 2 * to) % 3 * 700);
        let outgoing = Vec::from_iter((0..group.size()).map(|to| message(group.rank(), to)));
        let incoming = Vec::from_iter((0..group.size()).map(|from| message(from, group.rank())));
        let counts = |messages: &[Vec<u32>]| Vec::from_iter(messages.iter().map(Vec::len));
        let (arrived, lengths) =
            group.all_to_all(&group.device().upload(&outgoing.concat())?, &counts(&outgoing))?;
        assert_eq!((arrived.to_vec()?, lengths), (incoming.concat(), counts(&incoming)));
        refused(group.all_to_all(&[1, 2], &vec![3; group.size()]), &["add up to the 2 elements"]);
        Ok(())
    });
}

#[test]
fn messages_pass_along_a_line_and_round_a_ring() {
    on_every_group(|group| {
        let rank = group.rank();
        let size = group.size();
        let mut baton = group.device().upload(&words_of(rank, 300))?;
        if rank > 0 {
            group.receive(rank - 1, &mut baton)?;
        }
        if rank + 1 < size {
            group.send(rank + 1, &baton)?;
        }
        group.barrier()?;
        assert_eq!(baton.to_vec()?, words_of(0, 300));

        let before = (rank + size - 1) % size;
        group.send_receive(
            (rank + 1) % size,
            &group.device().upload(&words_of(rank, 300))?,
            before,
            &mut baton,
        )?;
        assert_eq!(baton.to_vec()?, words_of(before, 300));

        // The others have finished by then.
        let mut last = [rank as u32];
        match rank {
            0 if size > 1 => {
                group.receive(size - 1, &mut last).map(|()| assert_eq!(last, [size as u32 - 1]))?
            }
            1.. if rank == size - 1 => group.send(0, &last)?,
            _ => {}
        }
        Ok(())
    });
}

#[test]
#[ignore = "it needs 5 GiB; `cargo xtask cluster` runs it"]
fn a_message_of_more_than_2_gib_arrives_whole() {
    const LEN: usize = (1 << 31) + 4099;
    let case = |group: &striate_cluster::Group| {
        let places = || (0..LEN).step_by(1 << 22).chain([(1 << 30) - 1, LEN - 1]);
        let mark = |place: usize| (place % 251 + 1) as u8;
        let mut bytes = vec![0u8; LEN];
        if group.rank() == 0 {
            places().for_each(|place| bytes[place] = mark(place));
        }
        group.broadcast(0, &mut bytes)?;
        assert!(places().all(|place| bytes[place] == mark(place)));
        Ok(())
    };
    let ended = match striate_cluster::is_launched() {
        true => striate_cluster::run(case),
        false => striate_cluster::run_on(&[Device::cpu(), Device::cpu()], case),
    };
    ended.unwrap_or_else(|error| panic!("{error}"));
}
