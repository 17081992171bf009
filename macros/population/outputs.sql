{% macro population_outputs() %}
    {{ return({
        'results': [
            'population_accuracy',
            'population_cells',
            'population_error_bands',
            'population_land',
            'population_ledger',
            'population_methods',
            'zone_estimates',
            'zone_population',
        ],
        'maps': ['population_maps'],
        'metrics': ['population_metrics'],
        'ledgers': ['population_ledger'],
        'layers': ['population_layers'],
    }) }}
{% endmacro %}
