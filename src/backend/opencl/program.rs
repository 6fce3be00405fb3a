//! Programs, specialised on first use and cached.

use super::driver::{Driver, Handle};
use super::info::DeviceInfo;
use super::print::Header;
use super::sizes::{RANGE, Sizes};
use crate::host::lock;
use crate::{Error, Result};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

const OPERATORS: &str = include_str!("../../../kernels/operators.cl");

/// The kernels of one operation: its own file, after the files of the helpers that it uses.
pub struct Family {
    pub operation: &'static str,
    pub files: &'static [&'static str],
}

/// `family!("push", "fold", ...)` embeds `kernels/push.cl` after `kernels/fold.cl`. A file after
/// a semicolon comes last, and has the kernel that the operation's file completes.
macro_rules! family {
    ($operation:literal $(, $helper:literal)* $(; $frame:literal)?) => {
        $crate::backend::opencl::program::Family {
            operation: $operation,
            files: &[
                include_str!("../../../kernels/common.cl"),
                $(include_str!(concat!("../../../kernels/", $helper, ".cl")),)*
                include_str!(concat!("../../../kernels/", $operation, ".cl")),
                $(include_str!(concat!("../../../kernels/", $frame, ".cl")),)?
            ],
        }
    };
}
pub(super) use family;

/// Changes whenever a kernel does, even within one version of the crate.
pub fn kernels_checksum() -> u32 {
    // Between them, these have every file.
    let families = [
        family!("align", "atomic_fold", "bit_rows", "check", "combine_shared", "dense", "dots"),
        family!("entries", "filter", "fold", "gather_bits", "layer_sums", "layers", "least"),
        family!("operators", "pattern", "peel", "probe", "product_pattern", "product_values"),
        family!("pull", "push", "ranges", "reduce", "relax", "row_sums", "scan", "scatter"),
        family!("storage", "survey", "teams", "terms", "tiles", "transpose", "trees"),
        family!("banks", "chunks", "contract", "update_rows", "write"),
    ];
    crc32fast::hash(families.map(|family| family.files.concat()).concat().as_bytes())
}

pub struct Built {
    pub kernels: Mutex<HashMap<&'static str, Kernel>>,
    program: Handle,
    /// It lacks the definition of `GROUP`.
    source: String,
    group: usize,
}

pub struct Kernel {
    pub handle: Handle,
    /// The items in a work-group that it was built for.
    pub group: usize,
}

/// The operation, the size of a group and the header's text.
type Key = (&'static str, usize, String);

pub struct Programs {
    driver: Arc<Driver>,
    device: &'static DeviceInfo,
    sizes: Sizes,
    cache: Mutex<HashMap<Key, Arc<Built>>>,
}

impl Programs {
    pub fn new(driver: Arc<Driver>, device: &'static DeviceInfo, sizes: Sizes) -> Self {
        Self { driver, device, sizes, cache: Mutex::default() }
    }

    /// The family's program for a header, whose text it takes.
    pub fn get(&self, family: &Family, header: &mut Header) -> Result<Arc<Built>> {
        let group = header.group.unwrap_or(self.sizes.group);
        let key = (family.operation, group, std::mem::take(&mut header.text));
        if let Some(built) = lock(&self.cache).get(&key) {
            return Ok(built.clone());
        }
        // Other threads go on meanwhile. Two may build the same program, and one is kept.
        let built = self.build(self.source(family, header, &key.2)?, group)?;
        Ok(lock(&self.cache).entry(key).or_insert(Arc::new(built)).clone())
    }

    fn source(&self, family: &Family, header: &Header, text: &str) -> Result<String> {
        if header.needs_f64 && !self.device.supports_f64 {
            return Err(Error::Unsupported { device: self.device.name.clone(), feature: "f64" });
        }
        let f64_pragma =
            if header.needs_f64 { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" } else { "" };
        let preamble = format!(
            "#pragma OPENCL FP_CONTRACT OFF\n{f64_pragma}\n\
             #define TILE {}\n#define RANGE {RANGE}\n#define ADDS_F64_IN_PTX {}\n\
             typedef struct {{ uint groups, first_group, group_step, unused; ulong words[{}]; }} \
             Constants;\n{OPERATORS}",
            self.sizes.tile,
            u8::from(self.device.adds_f64_in_ptx),
            header.constants.len(),
        );
        Ok(preamble + text + &family.files.concat())
    }

    fn build(&self, source: String, group: usize) -> Result<Built> {
        let program = self.driver.build(&format!("#define GROUP {group}\n{source}"))?;
        Ok(Built { program, source, group, kernels: Mutex::default() })
    }

    pub fn kernel(&self, built: &Built, name: &str) -> Result<Kernel> {
        Ok(Kernel { handle: self.driver.kernel(&built.program, name)?, group: built.group })
    }

    /// The same kernel, built anew for groups of at most `limit` items.
    pub fn smaller_kernel(&self, built: &Built, name: &str, limit: usize) -> Result<Kernel> {
        self.kernel(&self.build(built.source.clone(), 1 << limit.ilog2())?, name)
    }
}
