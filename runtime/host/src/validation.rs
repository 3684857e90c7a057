//! The validation layer: turning its synchronization checks on, and collecting what it says.

use std::ffi::{CStr, c_char, c_void};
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
/// on an output that the next stage doesn't read, which a shared vertex shader often has, and on
/// an instance's function that is asked of a device, as a loader or another layer may do.
const REMARKS: [&CStr; 4] = [
    c"VALIDATION-SETTINGS",
    c"UNASSIGNED-CoreValidation-Shader-OutputNotConsumed",
    c"WARNING-Shader-OutputNotConsumed",
    c"WARNING-vkGetDeviceProcAddr-device",
];

/// One fault in a loop can give millions of messages, and the first say it all.
const MAX_MESSAGES: usize = 50;

/// The newest layer that is known to read [`LegacySettings`].
const LAST_LEGACY_VERSION: u32 = vk::make_api_version(0, 1, 3, 250);

/// How a layer is told what to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generation {
    /// Through `VK_EXT_validation_features`, and [`LegacySettings`].
    Legacy,
    /// Through `VK_EXT_validation_features` alone.
    Features,
    /// Through `VK_EXT_layer_settings`.
    Settings,
}

pub(crate) fn generation(entry: &ash::Entry) -> Result<Generation> {
    // SAFETY: the layer's name is all that is passed.
    let (layers, extensions) = unsafe {
        (
            entry.enumerate_instance_layer_properties().unwrap_or_default(),
            entry.enumerate_instance_extension_properties(Some(LAYER)),
        )
    };
    let extensions = extensions.map_err(|_| Error::NoLayer)?;
    let layer = layers.iter().find(|it| it.layer_name_as_c_str() == Ok(LAYER));
    Ok(if crate::instance::lists(&extensions, ash::ext::layer_settings::NAME) {
        Generation::Settings
    } else if layer.is_some_and(|it| it.spec_version <= LAST_LEGACY_VERSION) {
        Generation::Legacy
    } else {
        Generation::Features
    })
}

/// The structure that layers took settings in before `VK_EXT_layer_settings`. Apart from the
/// environment, it is the only way to have them look for hazards between submissions.
#[repr(C)]
pub(crate) struct LegacySettings<'a> {
    s_type: vk::StructureType,
    p_next: *const c_void,
    count: u32,
    settings: &'a LegacySetting,
}

// SAFETY: it starts as Vulkan's structures do. The layer reads it, and the rest pass it over.
unsafe impl vk::ExtendsInstanceCreateInfo for LegacySettings<'_> {}

impl<'a> LegacySettings<'a> {
    pub fn new(setting: &'a LegacySetting) -> Self {
        let s_type = vk::StructureType::from_raw(i32::MAX - 1);
        Self { s_type, p_next: std::ptr::null(), count: 1, settings: setting }
    }
}

/// One setting whose value is text.
#[repr(C)]
pub(crate) struct LegacySetting {
    name: [u8; vk::MAX_EXTENSION_NAME_SIZE],
    kind: u32,
    text: *const c_char,
    length: u32,
}

impl LegacySetting {
    pub fn check_submissions() -> Self {
        const NAME: &[u8] = b"enables";
        const TEXT: u32 = 8;
        let text = c"VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT";
        let name = std::array::from_fn(|at| NAME.get(at).copied().unwrap_or(0));
        Self { name, kind: TEXT, text: text.as_ptr(), length: text.count_bytes() as u32 }
    }
}

/// Does nothing: `GpuSettings::validate` turns on every check.
///
/// # Safety
/// There is no condition.
#[doc(hidden)]
pub unsafe fn prepare_validation() {}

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
