{% macro land_use_outputs() %}
    {{ return({
        'results': [
            'land_use_accuracy',
            'land_use_agreement',
            'land_use_allocation',
            'land_use_area_accuracy',
            'land_use_classes',
            'land_use_coefficients',
            'land_use_ledger',
            'land_use_pixels',
            'land_use_reference_maps',
            'land_use_windows',
        ],
        'maps': ['land_use_maps'],
        'metrics': ['land_use_metrics'],
        'ledgers': ['land_use_ledger'],
        'functions': [land_use_functions],
    }) }}
{% endmacro %}
