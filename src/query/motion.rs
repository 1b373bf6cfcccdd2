//! Rigid motion at a constant velocity and spin.

use glam::{DMat3, DQuat, DVec3};

use crate::math::{Isometry, trig};

/// A body's path. It turns about its own origin.
#[derive(Clone, Copy)]
pub(crate) struct Motion {
    pub start: Isometry,
    pub velocity: DVec3,
    /// The axis of rotation times the angle turned in unit time.
    pub spin: DVec3,
}

impl Motion {
    pub fn straight(start: Isometry, velocity: DVec3) -> Self {
        Self { start, velocity, spin: DVec3::ZERO }
    }

    /// The spin that takes one rotation to another in unit time, by the shortest arc.
    pub fn spin_between(from: DQuat, to: DQuat) -> DVec3 {
        let turn = to * from.conjugate();
        let angle = 2.0 * libm::atan2(turn.xyz().length(), turn.w.abs());
        turn.xyz().normalize_or_zero() * angle.copysign(turn.w)
    }

    /// The body's frame at `time`.
    #[inline]
    pub fn at(&self, time: f64) -> Isometry {
        let position = self.start.position + self.velocity * time;
        if self.spin == DVec3::ZERO {
            return Isometry { position, ..self.start };
        }
        let (axis, rate) = self.spin.normalize_and_length();
        let turn = DMat3::from_quat(trig::rotation(axis, rate * time));
        Isometry { rotation: turn * self.start.rotation, position }
    }

    /// The velocity of the body's material that is at `point` at `time`.
    pub fn velocity_at(&self, point: DVec3, time: f64) -> DVec3 {
        self.velocity + self.spin.cross(point - self.start.position - self.velocity * time)
    }

    /// A bound on the acceleration of this body's points within `arm` of its origin, as seen from
    /// `carrier` during `times`: the centrifugal, Coriolis and centripetal terms.
    ///
    /// With an `axis`, a unit vector that turns with the carrier, it bounds only the part along
    /// that. Spin about the axis then costs nothing, as for a top on a table.
    ///
    /// Its own spin bends the paths of its surface no more than those of points at `swept_arm`.
    pub fn acceleration(
        &self,
        arm: f64,
        swept_arm: f64,
        carrier: &Self,
        axis: Option<DVec3>,
        times: [f64; 2],
    ) -> f64 {
        if self.spin == DVec3::ZERO && carrier.spin == DVec3::ZERO {
            return 0.0;
        }
        let across = |spin: DVec3| axis.map_or(spin, |axis| spin.cross(axis)).length();
        let own_rate = self.spin.length();
        let carrier_across = across(carrier.spin);
        let velocity = self.velocity - carrier.velocity;
        let offset = self.start.position - carrier.start.position;
        let [first, last] = times.map(|time| (offset + velocity * time).length());
        // The axis turns with the carrier, so more of the body's own spin may come to lie across
        // it.
        let drift = own_rate * carrier_across * (times[1] - times[0]);
        let own_across = own_rate.min(across(self.spin) + drift);
        let centrifugal = carrier_across * carrier.spin.length() * (first.max(last) + arm);
        let coriolis = 2.0 * carrier_across * (velocity.length() + own_rate * arm);
        let centripetal = own_rate * (own_across * arm).min(own_rate * swept_arm);
        centrifugal + coriolis + centripetal
    }
}
