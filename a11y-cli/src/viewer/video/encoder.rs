//! From the screen's pixels to H.264.

use a11y_display::Size;
use openh264::encoder::{
    self, Complexity, EncoderConfig, FrameRate, MatrixCoefficients, RateControlMode, UsageType, VuiConfig,
};
use openh264::formats::{BgraSliceU8, YUVBuffer, YUVSource};
use openh264::{Error, OpenH264API};
use openh264_sys2::{ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, SEncParamExt};

/// The screen as the encoder takes it. An odd side gains a black line, which the page cuts off.
pub struct Picture(YUVBuffer);

impl Default for Picture {
    fn default() -> Self {
        Self(YUVBuffer::new(0, 0))
    }
}

impl Picture {
    pub fn read(&mut self, pixels: &[u8], size: Size) {
        let exact = (size.width as usize, size.height as usize);
        let even = (exact.0.next_multiple_of(2), exact.1.next_multiple_of(2));
        if self.0.dimensions() != even {
            self.0 = YUVBuffer::new(even.0, even.1);
        }
        if exact == even {
            return self.0.read_bgra8(BgraSliceU8::new(pixels, even));
        }
        let mut padded = vec![0; even.0 * even.1 * 4];
        for (to, from) in padded.chunks_exact_mut(even.0 * 4).zip(pixels.chunks_exact(exact.0 * 4)) {
            to[..from.len()].copy_from_slice(from);
        }
        self.0.read_bgra8(BgraSliceU8::new(&padded, even));
    }
}

/// Starts afresh, with a key frame, whenever the picture's size changes.
#[derive(Default)]
pub struct Encoder(Option<(encoder::Encoder, (usize, usize))>);

impl Encoder {
    pub fn encode(&mut self, Picture(picture): &Picture, quantiser: u8, is_key: bool) -> Result<Vec<u8>, Error> {
        let size = picture.dimensions();
        let (encoder, _) = match &mut self.0 {
            Some(running) if running.1 == size => running,
            other => other.insert((start(size)?, size)),
        };
        set_quantiser(encoder, quantiser)?;
        if is_key {
            encoder.force_intra_frame();
        }
        Ok(encoder.encode(picture)?.to_vec())
    }
}

fn start((width, height): (usize, usize)) -> Result<encoder::Encoder, Error> {
    // The library converts colours by BT.601, to the limited range.
    let colours = VuiConfig::srgb().matrix_coefficients(MatrixCoefficients::Smpte170M).full_range(false);
    let config = EncoderConfig::new()
        .usage_type(UsageType::ScreenContentRealTime)
        .adaptive_quantization(false)
        .background_detection(false)
        // Its rate control expects frames at a steady rate, and never sharpens a still one.
        .rate_control_mode(RateControlMode::Off)
        .skip_frames(false)
        .max_frame_rate(FrameRate::from_hz(30.0))
        .complexity(Complexity::Low)
        .num_threads(1)
        .vui(colours);
    let mut encoder = encoder::Encoder::with_api_config(OpenH264API::from_source(), config)?;
    // It takes no option until it has seen a frame.
    encoder.encode(&YUVBuffer::new(width, height))?;
    encoder.force_intra_frame();
    Ok(encoder)
}

fn set_quantiser(encoder: &mut encoder::Encoder, quantiser: u8) -> Result<(), Error> {
    let mut parameters = SEncParamExt::default();
    // SAFETY: the encoder is initialised, the option's value is an `SEncParamExt`, and the size stays as it was.
    let status = unsafe {
        let api = encoder.raw_api();
        let status = api.get_option(ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, (&raw mut parameters).cast());
        if status == 0 && parameters.sSpatialLayers[0].iDLayerQp != i32::from(quantiser) {
            parameters.sSpatialLayers[0].iDLayerQp = quantiser.into();
            api.set_option(ENCODER_OPTION_SVC_ENCODE_PARAM_EXT, (&raw mut parameters).cast())
        } else {
            status
        }
    };
    if status == 0 { Ok(()) } else { Err(Error::msg("it refused a quantiser")) }
}
