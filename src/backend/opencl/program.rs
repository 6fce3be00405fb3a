//! Programs, specialised on first use and cached, and the launching of their kernels.

use super::arguments::Argument;
use super::driver::{Handle, Value};
use super::print::Header;
use super::{OpenCl, RANGE, lock};
use crate::{Error, Result};
use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

/// The kernels of one operation: its own file, after the files of the helpers that it uses.
pub struct Family {
    pub operation: &'static str,
    pub files: &'static [&'static str],
}

/// `family!("push", "fold", ...)` embeds `kernels/push.cl` after `kernels/fold.cl`.
macro_rules! family {
    ($operation:literal $(, $helper:literal)*) => {
        $crate::backend::opencl::program::Family {
            operation: $operation,
            files: &[
                include_str!("../../../kernels/common.cl"),
                $(include_str!(concat!("../../../kernels/", $helper, ".cl")),)*
                include_str!(concat!("../../../kernels/", $operation, ".cl")),
            ],
        }
    };
}
pub(super) use family;

struct Built {
    kernels: Mutex<HashMap<&'static str, Kernel>>,
    program: Handle,
    /// It lacks the definition of `GROUP`.
    source: String,
    group: usize,
}

struct Kernel {
    handle: Handle,
    /// The items in a work-group that it was built for.
    group: usize,
}

/// The operation, the size of a group and the header's text.
type Key = (&'static str, usize, String);

#[derive(Default)]
pub struct Cache(Mutex<HashMap<Key, Arc<Built>>>);

/// A built program, with the constants and inputs of one call.
pub struct Program<'a> {
    device: &'a OpenCl,
    operation: &'static str,
    built: Arc<Built>,
    header: Header<'a>,
}

impl OpenCl {
    /// A family whose kernels serve every type.
    pub(super) fn plain_program(&self, family: Family) -> Result<Program<'_>> {
        self.program(family, |header| header)
    }

    pub(super) fn program<'a>(
        &'a self,
        family: Family,
        specialise: impl for<'h> FnOnce(&'h mut Header<'a>) -> &'h mut Header<'a>,
    ) -> Result<Program<'a>> {
        let mut header = Header::default();
        specialise(&mut header);
        self.program_with(family, header)
    }

    fn program_with<'a>(&'a self, family: Family, mut header: Header<'a>) -> Result<Program<'a>> {
        // A struct may not be empty.
        header.constants.push(0);
        let group = header.group.unwrap_or(self.sizes.group);
        let key = (family.operation, group, std::mem::take(&mut header.text));
        let cached = lock(&self.programs.0).get(&key).cloned();
        let built = match cached {
            Some(built) => built,
            // Other threads go on meanwhile. Two may build the same program, and one is kept.
            None => {
                let built = Arc::new(self.build(self.source(&family, &header, &key.2)?, group)?);
                lock(&self.programs.0).entry(key).or_insert(built).clone()
            }
        };
        Ok(Program { device: self, operation: family.operation, built, header })
    }

    fn source(&self, family: &Family, header: &Header, text: &str) -> Result<String> {
        let lacks =
            |feature| Err(Error::Unsupported { device: self.description.name.clone(), feature });
        if header.needs_f64 && !self.description.supports_f64 {
            return lacks("f64");
        }
        if header.needs_wide_atomics && !self.description.supports_64_bit_atomics {
            return lacks("64-bit atomics");
        }
        let f64_pragma =
            if header.needs_f64 { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" } else { "" };
        let preamble = format!(
            "#pragma OPENCL FP_CONTRACT OFF\n{f64_pragma}\n\
             #define TILE {}\n#define RANGE {RANGE}\n#define ADDS_F64_IN_PTX {}\n\
             typedef struct {{ ulong words[{}]; }} Constants;\n",
            self.sizes.tile,
            u8::from(self.description.adds_f64_in_ptx),
            header.constants.len(),
        );
        Ok(preamble + text + &family.files.concat())
    }

    fn build(&self, source: String, group: usize) -> Result<Built> {
        let program = self.driver.build(&format!("#define GROUP {group}\n{source}"))?;
        Ok(Built { program, source, group, kernels: Mutex::default() })
    }

    fn kernel(&self, built: &Built, name: &str) -> Result<Kernel> {
        Ok(Kernel { handle: self.driver.kernel(&built.program, name)?, group: built.group })
    }
}

impl Program<'_> {
    /// Queues a kernel. It gets the constants first and a formula's inputs last.
    pub fn launch(
        &self,
        name: &'static str,
        groups: usize,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let mut values = Vec::with_capacity(32);
        values.push(Value::Struct(&self.header.constants));
        arguments.iter().for_each(|argument| argument.add_to(&mut values));
        self.header.inputs.iter().for_each(|input| input.add_to(&mut values));

        let (device, mut kernels) = (self.device, lock(&self.built.kernels));
        let kernel = match kernels.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(device.kernel(&self.built, name)?),
        };
        loop {
            let (label, sizes) = ((self.operation, name), [groups, kernel.group]);
            // SAFETY: kernels and launches are this module's own. Each launch sizes its buffers for
            // its kernel, from operands whose shapes and indices were checked when they were made.
            let launch = || unsafe { device.driver.launch(&kernel.handle, label, &values, sizes) };
            let Err(error) = device.pool.with_room(launch) else { return Ok(()) };
            // A kernel's own limit can be below its device's. Only a refusal prompts the question,
            // since a driver may state less than it runs.
            let Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. } =
                error
            else {
                return Err(error);
            };
            match device.driver.group_limit(&kernel.handle) {
                Ok(limit) if (1..kernel.group).contains(&limit) => {
                    let smaller = device.build(self.built.source.clone(), 1 << limit.ilog2())?;
                    *kernel = device.kernel(&smaller, name)?;
                }
                _ => return Err(error),
            }
        }
    }
}
