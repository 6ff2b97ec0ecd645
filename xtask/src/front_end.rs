//! The library that clang's front end loads: `toolchain/front-end`.

use std::slice;

use anyhow::Result;

use crate::kit::when_changed;
use crate::process::Run;
use crate::tools::Llvm;
use crate::{Kit, files, say};

impl Kit {
    pub(crate) fn build_front_end(&self) -> Result<()> {
        let library = self.dir.join("lib/liblanework-front-end.so");
        when_changed(
            "front end",
            &["toolchain/front-end"],
            slice::from_ref(&library),
            || {
                self.llvm.require(&[Llvm::HEADERS, Llvm::CLANG_HEADERS])?;
                say!("building the plugin for clang's front end");
                // clang's symbols stay undefined, and come from the compiler that loads it.
                let mut clang = self.cpp_compiler();
                clang.args([
                    "-shared",
                    "-fuse-ld=lld",
                    "-s",
                    "toolchain/front-end/plugin.cpp",
                    "-o",
                ]);
                files::replace(&library, |new| clang.arg(new).read().map(drop))
            },
        )
    }
}
