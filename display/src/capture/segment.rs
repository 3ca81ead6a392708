//! Memory shared with the server.

use std::ffi::c_void;
use std::os::fd::OwnedFd;
use std::ptr;

use rustix::fs::{MemfdFlags, ftruncate, memfd_create};
use rustix::mm::{self, Advice, MapFlags, ProtFlags};

use crate::{Error, Result};

pub struct SharedMemory {
    pub len: usize,
    address: *mut c_void,
}

// SAFETY: the mapping belongs to this value alone, and any thread may use or unmap it.
unsafe impl Send for SharedMemory {}

impl SharedMemory {
    /// The memory, and the file by which the server maps it.
    pub fn new(len: usize) -> Result<(Self, OwnedFd)> {
        let failed = |errno: rustix::io::Errno| Error::io("allocate memory for a screenshot")(errno.into());
        let file = memfd_create("a11y-screenshot", MemfdFlags::CLOEXEC).map_err(failed)?;
        ftruncate(&file, len as u64).map_err(failed)?;
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: the kernel picks a fresh address, and the file is `len` bytes long.
        let address = unsafe { mm::mmap(ptr::null_mut(), len, access, MapFlags::SHARED, &file, 0) };
        Ok((Self { len, address: address.map_err(failed)? }, file))
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the mapping lives as long as `self`. The server writes to it only while it
        // handles a request of ours, and this is called after the reply to the last one.
        unsafe { std::slice::from_raw_parts_mut(self.address.cast(), self.len) }
    }

    /// Takes the pages out of this process's resident set. The server keeps them, so the next grab
    /// allocates nothing.
    pub fn rest(&mut self) {
        // SAFETY: the range is our mapping, and a shared mapping keeps its contents.
        let _ = unsafe { mm::madvise(self.address, self.len, Advice::LinuxDontNeed) };
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: the range is our mapping, and no borrow of it outlives `self`.
        let _ = unsafe { mm::munmap(self.address, self.len) };
    }
}
