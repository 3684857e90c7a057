//! The validation layer: turning its synchronization checks on, and collecting what it says.

use std::ffi::{CStr, c_void};
use std::sync::Mutex;

use ash::vk;

use crate::{Error, Result, lock};

pub(crate) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What newer layers need turned on to see hazards. Shader accesses are off by default.
pub(crate) const SETTINGS: [&CStr; 3] = [
    c"validate_sync",
    c"syncval_shader_accesses_heuristic",
    c"syncval_load_op_after_store_op_validation",
];

/// Messages that tell of no fault: on the layer's own settings, such as one that it doesn't know,
/// and on an output that the next stage doesn't read, which a shared vertex shader often has.
const REMARKS: [&CStr; 3] = [
    c"VALIDATION-SETTINGS",
    c"UNASSIGNED-CoreValidation-Shader-OutputNotConsumed",
    c"WARNING-Shader-OutputNotConsumed",
];

/// One fault in a loop can give millions of messages, and the first say it all.
const MAX_MESSAGES: usize = 50;

/// How a layer is told what to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generation {
    Features,
    Settings,
}

pub(crate) fn generation(entry: &ash::Entry) -> Result<Generation> {
    // SAFETY: the layer's name is all that is passed.
    let extensions = unsafe { entry.enumerate_instance_extension_properties(Some(LAYER)) };
    let settings = crate::instance::lists(
        &extensions.map_err(|_| Error::NoLayer)?,
        ash::ext::layer_settings::NAME,
    );
    Ok(if settings { Generation::Settings } else { Generation::Features })
}

/// Has an older validation layer also look for hazards between submissions, which only the
/// environment can ask of it. Newer ones always do, and with no layer this does nothing.
///
/// # Safety
/// As for [`std::env::set_var`]: call it before other threads start.
pub unsafe fn prepare_validation() {
    const ENABLES: &str = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT";
    const SUBMIT: &str = "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT";
    let old = matches!(crate::instance::entry().and_then(generation), Ok(Generation::Features));
    if old && std::env::var_os("VK_LAYER_ENABLES").is_none() {
        let separator = if cfg!(windows) { ';' } else { ':' };
        // SAFETY: the caller's promise is the condition.
        unsafe { std::env::set_var("VK_LAYER_ENABLES", format!("{ENABLES}{separator}{SUBMIT}")) };
    }
}

/// The warnings and errors that haven't been reported yet.
#[derive(Default)]
pub(crate) struct Messages(Mutex<Vec<String>>);

impl Messages {
    pub fn check(&self) -> Result<()> {
        let messages = std::mem::take(&mut *lock(&self.0));
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
    }

    /// A messenger that collects here, and that must be destroyed before `self` is. The
    /// loader's general remarks, on drivers that it passed over, are no concern of a program's.
    pub fn messenger(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(collect))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `messenger` gave it.
    let (messages, id, text) = unsafe {
        (
            &*messages.cast::<Messages>(),
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
        )
    };
    let mut messages = lock(&messages.0);
    if messages.len() < MAX_MESSAGES && !id.is_some_and(|id| REMARKS.contains(&id)) {
        let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
        messages.push(format!("[{id}] {text}"));
    }
    vk::FALSE
}
