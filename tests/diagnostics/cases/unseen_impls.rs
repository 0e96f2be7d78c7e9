//! An `impl` that the macro does not see, which rustc finds only in a program with no other mistake.

use striate::prelude::*;

#[kernel]
#[derive(Clone, Copy)]
struct Ticket(u32);

impl Ticket {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[kernel]
fn next(ticket: &mut Ticket) {
    *ticket = ticket.clone();
}

fn main() {}
