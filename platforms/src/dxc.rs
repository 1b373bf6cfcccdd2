//! The few calls of DXC's COM interface that compile a shader, as `dxcapi.h` declares them.
//!
//! No object is released, as the process is short-lived.
#![expect(unsafe_code, reason = "every COM call is unsafe")]

use std::error::Error;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

use libloading::Library;

/// What wgpu passes, for the lowest shader model that DXC knows.
const ARGUMENTS: [&str; 8] = ["-E", "main", "-T", "cs_6_0", "-HV", "2018", "-no-warnings", "-Ges"];
const CODE_PAGE_UTF8: u32 = 65001;

/// A COM status, which is negative after a failure.
type Status = i32;

#[repr(C)]
struct Guid(u32, u16, u16, [u8; 8]);

const COMPILER_CLASS: Guid =
    Guid(0x73e2_2d93, 0xe6ce, 0x47f3, 0xb5bf_f066_4f39_c1b0_u64.to_be_bytes());
const COMPILER_INTERFACE: Guid =
    Guid(0x228b_4687, 0x5a6a, 0x4730, 0x900c_9702_b220_3f54_u64.to_be_bytes());
const RESULT_INTERFACE: Guid =
    Guid(0x5834_6cda, 0xdde7, 0x4497, 0x9461_6f87_af5e_0659_u64.to_be_bytes());

/// A COM object, which begins with a pointer to its table of methods.
type Object<Methods> = *mut *const Methods;

/// The three methods of `IUnknown`, with which every table begins.
type UnknownMethods = [*const c_void; 3];

/// The start of `IDxcCompiler3`.
#[repr(C)]
struct CompilerMethods {
    unknown: UnknownMethods,
    compile: unsafe extern "system" fn(
        this: Object<Self>,
        source: &Buffer,
        arguments: *const *const u16,
        argument_count: u32,
        include_handler: *const c_void,
        interface: &Guid,
        result: &mut Object<ResultMethods>,
    ) -> Status,
}

/// The start of `IDxcResult`.
#[repr(C)]
struct ResultMethods {
    unknown: UnknownMethods,
    status: unsafe extern "system" fn(Object<Self>, &mut Status) -> Status,
    code: *const c_void,
    errors: unsafe extern "system" fn(Object<Self>, &mut Object<BlobMethods>) -> Status,
}

/// `IDxcBlob`.
#[repr(C)]
struct BlobMethods {
    unknown: UnknownMethods,
    pointer: unsafe extern "system" fn(Object<Self>) -> *const u8,
    size: unsafe extern "system" fn(Object<Self>) -> usize,
}

/// `DxcBuffer`.
#[repr(C)]
struct Buffer {
    pointer: *const u8,
    size: usize,
    code_page: u32,
}

type CreateInstance =
    unsafe extern "system" fn(&Guid, &Guid, &mut Object<CompilerMethods>) -> Status;

pub struct Compiler {
    object: Object<CompilerMethods>,
    _library: Library,
}

impl Compiler {
    /// `path` must name `dxcompiler.dll`.
    pub fn load(path: &str) -> Result<Self, Box<dyn Error>> {
        let mut object = null_mut();
        // SAFETY: the function has the signature that DXC declares, and the library outlives the object.
        unsafe {
            let library = Library::new(path)?;
            let create = library.get::<CreateInstance>(b"DxcCreateInstance")?;
            check(create(&COMPILER_CLASS, &COMPILER_INTERFACE, &mut object))?;
            Ok(Self { object, _library: library })
        }
    }

    /// Compiles a shader and discards its code. The error has the compiler's messages.
    pub fn compile(&self, hlsl: &str) -> Result<(), Box<dyn Error>> {
        let source = Buffer { pointer: hlsl.as_ptr(), size: hlsl.len(), code_page: CODE_PAGE_UTF8 };
        let wide = ARGUMENTS.map(|argument| Vec::from_iter(argument.encode_utf16().chain([0])));
        let arguments = wide.each_ref().map(|argument| argument.as_ptr());
        let mut result = null_mut();
        let mut status = 0;
        let mut errors = null_mut();
        // SAFETY: the buffers outlive the calls, and each object is used only after the call that
        // made it has succeeded.
        let messages = unsafe {
            check(((**self.object).compile)(
                self.object,
                &source,
                arguments.as_ptr(),
                arguments.len() as u32,
                null(),
                &RESULT_INTERFACE,
                &mut result,
            ))?;
            check(((**result).status)(result, &mut status))?;
            if status >= 0 {
                return Ok(());
            }
            check(((**result).errors)(result, &mut errors))?;
            if errors.is_null() || ((**errors).size)(errors) == 0 {
                return check(status);
            }
            std::slice::from_raw_parts(((**errors).pointer)(errors), ((**errors).size)(errors))
        };
        Err(String::from_utf8_lossy(messages).trim_end_matches('\0').into())
    }
}

fn check(status: Status) -> Result<(), Box<dyn Error>> {
    if status < 0 {
        return Err(format!("DXC failed with status {status:#x}").into());
    }
    Ok(())
}
