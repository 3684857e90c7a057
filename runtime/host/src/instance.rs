//! The loader, and a Vulkan instance.

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use ash::ext::{debug_utils, validation_features};
use ash::vk;
use rgraph_runtime::raw::Call;

use crate::validation::{
    self, Generation, LAYER, LegacySetting, LegacySettings, Messages, SETTINGS,
};
use crate::{Error, Result};

/// The environment variable that turns on pass labels and object names when it is `1`.
pub const LABELS_VARIABLE: &str = "RGRAPH_LABELS";

/// The loader stays loaded: drivers don't all survive being unloaded.
pub(crate) fn entry() -> Result<&'static ash::Entry> {
    static ENTRY: OnceLock<Result<ash::Entry, String>> = OnceLock::new();
    // SAFETY: it is the system's Vulkan loader, and is never unloaded.
    let loaded =
        ENTRY.get_or_init(|| unsafe { ash::Entry::load() }.map_err(|error| error.to_string()));
    loaded.as_ref().map_err(|cause| Error::NoLoader(cause.clone()))
}

/// The loader unloads drivers with their last instance, and NVIDIA's fails to load again after a
/// few dozen times. So one instance, with no layer, stays for the life of the process.
fn keep_drivers_loaded(entry: &ash::Entry) {
    static KEEPER: OnceLock<Option<ash::Instance>> = OnceLock::new();
    KEEPER.get_or_init(|| {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: all that `info` points to is alive.
        unsafe { entry.create_instance(&info, None) }.ok()
    });
}

pub(crate) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(crate) struct Instance {
    pub raw: ash::Instance,
    debug_utils: bool,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    pub messages: Arc<Messages>,
}

impl Instance {
    /// `surface` has the extensions that a window needs, if there is one.
    pub fn new(validate: bool, surface: &[&CStr]) -> Result<Self> {
        let entry = entry()?;
        // SAFETY: neither query takes a handle.
        let (version, offered) = unsafe {
            (
                entry.try_enumerate_instance_version(),
                entry.enumerate_instance_extension_properties(None),
            )
        };
        if version.of("vkEnumerateInstanceVersion")?.is_none_or(|it| it < vk::API_VERSION_1_3) {
            return Err(Error::NoDriver("the loader is older than that".into()));
        }
        let offered = offered.map_err(|result| Error::NoDriver(result.to_string()))?;
        if let Some(name) = surface.iter().find(|name| !lists(&offered, name)) {
            return Err(Error::NoSurface(format!("no driver has {}", name.to_string_lossy())));
        }
        let generation = validate.then(|| validation::generation(entry)).transpose()?;
        let debug_utils = validate || lists(&offered, debug_utils::NAME);
        // The layer reads its settings though their extension isn't named, and older loaders
        // refuse that name.
        // A graph that ends in `present` needs the swapchain extension, and that needs surfaces.
        let extensions: Vec<_> = [
            (debug_utils, debug_utils::NAME),
            (
                surface.is_empty() && lists(&offered, ash::khr::surface::NAME),
                ash::khr::surface::NAME,
            ),
            (generation.is_some_and(|it| it != Generation::Settings), validation_features::NAME),
        ]
        .into_iter()
        .filter_map(|(wanted, name)| wanted.then_some(name.as_ptr()))
        .chain(surface.iter().map(|name| name.as_ptr()))
        .collect();

        let messages = Arc::<Messages>::default();
        let mut messenger = messages.messenger();
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        let on = vk::TRUE;
        let settings = SETTINGS.map(|name| {
            let setting = vk::LayerSettingEXT::default()
                .layer_name(LAYER)
                .setting_name(name)
                .ty(vk::LayerSettingTypeEXT::BOOL32);
            vk::LayerSettingEXT {
                value_count: 1,
                p_values: std::ptr::from_ref(&on).cast(),
                ..setting
            }
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let setting = LegacySetting::check_submissions();
        let mut legacy = LegacySettings::new(&setting);
        let layers = [LAYER.as_ptr()];
        let application =
            vk::ApplicationInfo::default().engine_name(c"rgraph").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions);
        if let Some(generation) = generation {
            info = info.enabled_layer_names(&layers).push_next(&mut messenger);
            info = match generation {
                Generation::Legacy => info.push_next(&mut features).push_next(&mut legacy),
                Generation::Features => info.push_next(&mut features),
                Generation::Settings => info.push_next(&mut settings),
            };
        }
        // SAFETY: all that `info` points to is alive, and `messages` outlives the instance.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoLayer,
            _ => Error::NoDriver(result.to_string()),
        })?;
        keep_drivers_loaded(entry);
        let mut instance = Self { raw, debug_utils, messenger: None, messages };
        if validate {
            let functions = debug_utils::Instance::new(entry, &instance.raw);
            // SAFETY: the extension is enabled, and `Drop` destroys the messenger in time.
            let messenger = unsafe {
                functions.create_debug_utils_messenger(&instance.messages.messenger(), None)
            };
            instance.messenger = Some((functions, messenger.of("vkCreateDebugUtilsMessengerEXT")?));
        }
        Ok(instance)
    }

    /// Whether anything would read labels, which take time to record: the validation layer, a
    /// debugger or profiler that announces itself, or one that the user vouches for.
    ///
    /// # Safety
    /// `physical` is this instance's, and has Vulkan 1.3.
    pub unsafe fn wants_labels(&self, physical: vk::PhysicalDevice) -> bool {
        let mut tools = Vec::new();
        // SAFETY: the caller vouches for the device. A list that can't be read stays blank.
        unsafe {
            let count = self.raw.get_physical_device_tool_properties_len(physical);
            tools.resize(count.unwrap_or(0), vk::PhysicalDeviceToolProperties::default());
            let _ = self.raw.get_physical_device_tool_properties(physical, &mut tools);
        }
        let asked = std::env::var_os(LABELS_VARIABLE).is_some_and(|it| !it.is_empty() && it != "0");
        let watched = tools.iter().any(|tool| !tool.purposes.is_empty());
        self.debug_utils && (asked || watched || self.messenger.is_some())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and the surface that were made from it own it, and are gone.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
