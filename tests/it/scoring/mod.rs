//! The scoring library, through its public interface.
