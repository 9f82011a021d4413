from stategraph.caching import cached_property


def test_an_override_that_calls_super_keeps_its_own_value():
    class Base:
        @cached_property
        def names(self):
            return ["base"]

    class Derived(Base):
        @cached_property
        def names(self):
            return [*super().names, "derived"]

    derived = Derived()
    first = derived.names
    assert first == ["base", "derived"]
    assert derived.names is first
