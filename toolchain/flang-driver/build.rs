//! Links the core of MLIR statically, so that the program starts quickly and needs no library.

const FOLDER: &str = "LANEWORK_LLVM_LIBRARIES";

const LIBRARIES: [&str; 12] = [
    "MLIRCAPIIR",
    "MLIRParser",
    "MLIRAsmParser",
    "MLIRBytecodeReader",
    "MLIRBytecodeWriter",
    "MLIRBytecodeOpInterface",
    "MLIRInferTypeOpInterface",
    "MLIRPass",
    "MLIRIR",
    "MLIRSupport",
    "LLVMSupport",
    "LLVMDemangle",
];

fn main() {
    println!("cargo::rerun-if-env-changed={FOLDER}");
    let folder = std::env::var(FOLDER).unwrap_or("/usr/lib/llvm-22/lib".into());
    println!("cargo::rustc-link-search=native={folder}");
    for library in LIBRARIES {
        println!("cargo::rustc-link-lib=static={library}");
    }
    println!("cargo::rustc-link-lib=stdc++");
}
