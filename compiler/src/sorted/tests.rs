//! Compares both collections with the standard library's.

use super::{SortedMap, SortedSet};
use nanoserde::{DeBin, SerBin};
use std::collections::{BTreeMap, BTreeSet};

/// Keys in a scattered order, with repeats.
fn keys() -> impl Iterator<Item = (u32, u32)> {
    (0..2000_u32).map(|step| (step, step.wrapping_mul(2_654_435_761) >> 26))
}

#[test]
fn a_map_does_what_a_btree_does() {
    let mut ours = SortedMap::new();
    let mut theirs = BTreeMap::new();
    for (step, key) in keys() {
        match step % 3 {
            0 => assert_eq!(ours.insert(key, step), theirs.insert(key, step)),
            1 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
            _ => assert_eq!(ours.entry(key).or_insert(step), theirs.entry(key).or_insert(step)),
        }
        assert_eq!(ours.get(&(step % 64)), theirs.get(&(step % 64)));
        assert!(ours.iter().eq(&theirs));
    }
    assert_eq!(SortedMap::deserialize_bin(&ours.serialize_bin()).unwrap(), ours);
}

#[test]
fn a_set_does_what_a_btree_does() {
    let mut ours = SortedSet::new();
    let mut theirs = BTreeSet::new();
    for (step, key) in keys() {
        match step % 3 {
            0 => assert_eq!(ours.remove(&key), theirs.remove(&key)),
            _ => assert_eq!(ours.insert(key), theirs.insert(key)),
        }
        assert_eq!(ours.contains(&(step % 64)), theirs.contains(&(step % 64)));
        assert!(ours.iter().eq(&theirs));
    }
    let even = BTreeSet::from_iter((0..64).step_by(2));
    assert!(ours.intersection(&even.iter().copied().collect()).iter().eq(theirs.intersection(&even)));
    assert_eq!(SortedSet::deserialize_bin(&ours.serialize_bin()).unwrap(), ours);
}
