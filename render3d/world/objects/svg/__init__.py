"""`svg`: a drawing as flat or solid shapes. styles -> outlines -> shapes -> layers -> paints -> emitter."""
